/** @import {Editor} from "../editor.js" */
/** @import {Segment} from "../types.js" */
import { accept } from "../model/edits.js";
import { counted } from "../view/dom.js";
import { say, toast } from "../view/voice.js";

/** Accept the proposals that are wholly on the screen, and bring the next open one to the top. @param {Editor} editor */
export function acceptScreenful(editor) {
  const { conversation, sheet, draft } = editor;
  if (editor.comparison) return toast("Differences are settled one at a time.");
  const seen = sheet.spotsInView();
  const due = seen.filter(
    ({ message, segment }) =>
      conversation.isOpen(message, segment) && !conversation.isUncoded(message, segment),
  );
  /** @type {Map<string, Segment[]>} */
  const accepted = new Map();
  for (const { message, index, segment } of due) {
    const segments = accepted.get(String(message)) ?? draft.segments(message);
    accepted.set(String(message), accept(segments, index, conversation.isReshaped(message, segment)));
  }
  draft.changeTogether(accepted);

  const isOpen = conversation.isOpen.bind(conversation);
  const above = seen.length ? conversation.seek(seen[0], -1) : null;
  // A segment that is taller than the screen is never wholly on it, and is accepted with Enter.
  const next = seen.length ? (conversation.seek(above, 1, isOpen) ?? conversation.firstOpen()) : editor.spot;
  editor.select(next, false);
  if (next) sheet.reveal(next, "start");
  if (due.length) say(`Accepted ${counted(due.length, "segment")}.`);
  if (!next) toast("All done. You can submit now.");
  else if (!due.length) toast("There was nothing on the screen to accept.");
}
