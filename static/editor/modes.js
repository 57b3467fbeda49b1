// Detours from coding in which the arrows choose something: where to split, and what a segment replies to.
/** @import {Editor} from "./editor.js" */
/** @import {Spot} from "./types.js" */
import { split } from "./boundaries.js";
import { update } from "./model/edits.js";
import { likeliestSplits } from "./model/suggestions.js";
import { quote } from "./view/labels.js";
import { say, sayPlace, toast } from "./view/voice.js";

/** @param {Editor} editor @param {Spot} spot */
export function placeSplit(editor, spot) {
  const { conversation, sheet } = editor;
  const passage = conversation.passage(spot.message);
  const likeliest = likeliestSplits(conversation, spot);
  if (!likeliest.length) return toast("This segment is a single word, so it cannot be split.");
  const words = passage.wordsBetween(spot.start, spot.end);
  let rank = 0;
  let position = likeliest[0];

  /** @param {number | undefined} to */
  function show(to) {
    position = to ?? position;
    const row = sheet.stretchAt(spot.message, spot.start);
    if (row) sheet.showCaret(row, position).scrollIntoView({ block: "nearest" });
    sayPlace(`Split before: ${conversation.text({ ...spot, start: position }, 60)}`);
  }
  const jump = (/** @type {number} */ by) => () =>
    show(likeliest[(rank = (rank + by + likeliest.length) % likeliest.length)]);
  const later = () => show(words.find((word) => word > position));
  const earlier = () => show(words.findLast((word) => word < position));
  const rightToLeft = sheet.stretchAt(spot.message, spot.start)?.text.matches(":dir(rtl)");

  function cut() {
    editor.setMode(null);
    split(editor, spot, position);
  }

  editor.setMode({
    name: "split",
    beforeCoding: cut,
    keys: {
      Enter: cut,
      "/": jump(1),
      ArrowDown: jump(1),
      ArrowUp: jump(-1),
      ArrowRight: rightToLeft ? earlier : later,
      ArrowLeft: rightToLeft ? later : earlier,
    },
    end() {},
  });
  show(position);
}

/** @param {Editor} editor @param {Spot} spot */
export function pickReply(editor, spot) {
  const { conversation, sheet } = editor;
  const { reply } = spot.segment;
  const { speaker } = conversation.messages[spot.message];
  const first =
    (reply && conversation.at(...reply)) ??
    conversation.seek(spot, -1, (message) => conversation.messages[message].speaker !== speaker) ??
    conversation.seek(spot, -1);
  if (!first) return toast("Nothing comes before this segment for it to reply to.");
  let picked = first;

  /** @param {Spot} other */
  const isEarlier = (other) =>
    other.message < spot.message || (other.message === spot.message && other.start < spot.start);

  /** @param {Spot | null} other */
  function show(other) {
    if (other && isEarlier(other)) picked = other;
    sheet.mark("picked", picked);
    sheet.reveal(picked);
    sayPlace(`Reply to ${quote(conversation, picked)}`);
  }

  /** @param {Spot | null} other */
  function link(other) {
    if (other && !isEarlier(other)) return toast("A segment can only reply to an earlier one.");
    editor.setMode(null);
    // The middle stays with its segment when a boundary moves by a word or two.
    const middle = other ? (other.start + other.end - 1) >> 1 : 0;
    editor.apply(spot, (segments, index) =>
      update(segments, index, { reply: other ? [other.message, middle] : undefined }),
    );
    say(other ? "Linked." : "Link removed.");
  }

  editor.setMode({
    name: "reply",
    keys: {
      Enter: () => link(picked),
      Backspace: () => link(null),
      ArrowUp: () => show(conversation.seek(picked, -1)),
      ArrowDown: () => show(conversation.seek(picked, 1)),
    },
    pick: link,
    end() {
      sheet.mark("picked", null);
      editor.select(editor.spot);
    },
  });
  show(picked);
}
