/** @import {CodingDocument} from "./types.js" */
import { Editor } from "./editor.js";
import { runCommand, watchInput } from "./input.js";
import { sendLeftovers } from "./saving/leftovers.js";
import { PREFIX } from "./saving/storage.js";
import { offerChoice, openChoice } from "./tools/choice.js";
import { player } from "./tools/player.js";
import { openTour } from "./tools/tour.js";
import { byId } from "./view/dom.js";
import { watchPointer } from "./view/pointer.js";
import { watchShortcuts } from "./view/shortcuts.js";
import { showSaving } from "./view/status.js";

/** @type {CodingDocument} */
const doc = JSON.parse(byId("document").textContent ?? "");
const editor = new Editor(doc, runCommand);

/** A linked segment, or where the coder was before a reload, or the first that needs review. */
function openingSpot() {
  const { conversation } = editor;
  const [, message, position] =
    /^(\d+):(\d+)$/.exec(history.state?.at ?? new URLSearchParams(location.search).get("at")) ?? [];
  return (
    conversation.at(Number(message), Number(position)) ??
    (editor.locked ? null : conversation.firstOpen()) ??
    (doc.comparison && conversation.seek(null, 1, conversation.stops.at(-1))) ??
    conversation.seek(null, 1)
  );
}

/** For when the text or the differences have changed. Edits go first: the server moves them to the new text. */
function reloadWhenIdle() {
  const { outbox } = editor.draft;
  const dialog = document.querySelector("dialog[open]");
  if (dialog) dialog.addEventListener("close", reloadWhenIdle, { once: true });
  else if (!outbox.ready) location.reload();
}

function keepSaving() {
  const { sync, draft } = editor;
  sync.onStatus = () => {
    showSaving(editor);
    // The server edits an adjudication when a coder submits again, and its differences change too.
    if (sync.outdated || (doc.comparison && draft.tookOthers && sync.status === "saved")) reloadWhenIdle();
    else if (sync.status === "conflict") offerChoice(editor);
  };
  let othersHaveEdited = false;
  addEventListener("storage", ({ key }) => (othersHaveEdited ||= Boolean(key?.startsWith(PREFIX))));
  document.addEventListener("visibilitychange", () => {
    sync.send();
    if (document.hidden || !othersHaveEdited) return;
    othersHaveEdited = false;
    sync.catchUp();
  });
  addEventListener("online", () => sync.send());
  addEventListener("beforeunload", (event) => draft.outbox.durable || event.preventDefault());
  byId("choose").addEventListener("click", () => openChoice(editor));
}

addEventListener("beforeunload", () =>
  history.replaceState({ at: `${editor.place.message}:${editor.place.position}` }, ""),
);
byId("revise").addEventListener("click", () => {
  editor.locked = false;
  editor.refresh();
  editor.focus();
});
watchInput(editor);
watchPointer(editor);
if (!doc.comparison) watchShortcuts(editor);
if (doc.editable) keepSaving();
editor.select(openingSpot());
editor.refresh();
queueMicrotask(() => editor.focus());

// Nothing below is needed for the first paint.
async function finishOpening() {
  if (doc.recording) player(editor);
  if (doc.show_tour && !editor.locked && !document.querySelector("dialog[open]")) openTour(editor);
  editor.sheet.drawRest();
  sendLeftovers(doc.user, doc.key);
  document.body.dataset.ready = "";
  if (!doc.editable) return;
  await editor.sync.send();
  if (!editor.sync.historyLoaded) editor.sync.catchUp();
}
requestAnimationFrame(() => setTimeout(finishOpening, 50));
