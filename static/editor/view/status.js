// The top bar's progress and saving state, and the banners beneath it.
/** @import {Editor} from "../editor.js" */
import { byId, counted, setText } from "./dom.js";

const WORDS = {
  saved: "Saved",
  saving: "Saving…",
  offline: "Offline",
  failing: "Not saved",
  "signed-out": "Signed out",
  conflict: "Needs a choice",
};

/** @param {Editor} editor */
export function showProgress({ conversation, doc }) {
  const { total, open } = conversation.tally();
  const practised = doc.comparison && doc.kind === "practice";
  const done = `${total - open} of ${total} ${doc.comparison ? "differences settled" : "reviewed"}`;
  setText(byId("progress-text"), practised ? counted(total, "difference") : done);
  const bar = byId("progress", HTMLProgressElement);
  bar.hidden = Boolean(practised);
  bar.value = total ? 1 - open / total : 1;
}

/** @param {Editor} editor */
export function showSaving({ sync, draft, locked }) {
  const { status, failure, historyLoaded } = sync;
  const { outbox, history } = draft;
  setText(byId("saving"), WORDS[status]);
  byId("saving").dataset.status = status;
  byId("undo").ariaDisabled = String(locked || (historyLoaded && !history.undoable.length));
  byId("redo").ariaDisabled = String(locked || (historyLoaded && !history.redoable.length));

  const kept = outbox.durable
    ? "Your edits are kept in this browser"
    : "This browser's storage is full or off, so keep this tab open. Your edits are held here";
  const trouble = {
    saved: "",
    saving: "",
    offline: `The server cannot be reached. ${kept} and will be sent when it is back. You can carry on.`,
    failing: `${failure?.message} ${kept} and will be sent again.`,
    "signed-out": `You are no longer signed in to this coding. ${kept} and will be sent once you are.`,
    conflict: `${counted(outbox.conflicted.length, "change")} cannot be saved until you choose which version to keep.`,
  }[status];
  byId("trouble").hidden = !trouble;
  setText(byId("trouble-text"), trouble);
  byId("sign-in").hidden = status !== "signed-out";
  byId("choose").hidden = status !== "conflict";
}

/** @param {Editor} editor */
export function showLock({ doc, locked, revised, mayCut }) {
  const mayRevise = doc.editable && !doc.locked_because;
  document.body.classList.toggle("locked", locked);
  document.body.classList.toggle("uncuttable", !mayCut);
  document.body.classList.toggle("may-skip", doc.may_skip && !locked);
  byId("revise").hidden = !(mayRevise && locked);
  byId("submit").hidden = !mayRevise || (locked && !revised);
  let text = doc.notice;
  if (!doc.editable) text = `This is the work of ${doc.coder}. You can read it, but not change it.`;
  else if (doc.locked_because) text = doc.locked_because;
  else if (revised)
    text = `You have changed this since you submitted it. Submit it again for the changes to count. ${text}`;
  else if (locked) text = `You have submitted this session. Choose Revise to change it. ${text}`;
  byId("standing").hidden = !text;
  setText(byId("standing"), text);
}
