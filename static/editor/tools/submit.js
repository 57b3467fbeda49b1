/** @import {Editor} from "../editor.js" */
/** @import {Ratings} from "../types.js" */
import { RequestError, request } from "../saving/api.js";
import { byId, counted, el } from "../view/dom.js";
import { openDialog } from "./dialog.js";

/** Say what is still open, then submit and go to the next session. @param {Editor} editor @param {string} [problem] */
export function openSubmit(editor, problem = "") {
  const { conversation, draft, doc } = editor;
  const { total, open, uncoded, flagged } = conversation.tally();
  const unrated = doc.scales.filter(({ id }) => !(id in /** @type {Ratings} */ (draft.values.ratings)));
  const [noun, verb] = doc.comparison ? ["difference", "settled"] : ["segment", "reviewed"];
  const unreviewed = doc.comparison ? open : open - uncoded;
  const unsettled = doc.comparison && conversation.seek(null, 1, (_, { origin }) => origin === "proposed");
  const ending = unsettled ? "Settle them all before you submit." : "Submitting keeps what is shown.";
  const lines = [
    !open &&
      (total
        ? `You have ${verb} ${total === 1 ? `the one ${noun}` : `all ${total} ${noun}s`}.`
        : "Nothing needs review."),
    unreviewed && `${counted(unreviewed, noun)} not ${verb}. ${ending}`,
    uncoded && `${counted(uncoded, "segment")} without a code.`,
    unrated.length && `Not rated: ${unrated.map(({ name }) => name).join(", ")}.`,
    flagged && `${counted(flagged, "segment")} flagged for discussion.`,
  ];
  byId("submit-summary").replaceChildren(...lines.filter(Boolean).map((line) => el("li", "", String(line))));
  Object.assign(byId("submit-problem"), { textContent: problem, hidden: !problem });

  const [review, rate, confirm] = [byId("submit-review"), byId("submit-rate"), byId("submit-confirm")];
  review.hidden = !open;
  review.onclick = () => {
    dialog.close();
    editor.select(conversation.firstOpen());
  };
  rate.hidden = !unrated.length;
  rate.onclick = () => {
    dialog.close();
    editor.run("memo");
  };
  confirm.textContent = open || unrated.length ? "Submit anyway" : "Submit and go on";
  confirm.hidden = Boolean(unsettled);
  confirm.ariaDisabled = null;
  confirm.onclick = async () => {
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    // The answer may wait a moment for the models to learn from this session.
    confirm.textContent = "Submitting, and preparing the next…";
    const failure = await submit(editor);
    if (failure) openSubmit(editor, failure);
  };
  const dialog = openDialog(editor, "submit-dialog");
  [review, rate, confirm].find((button) => !button.hidden)?.focus();
}

/** Returns what went wrong, if anything did. @param {Editor} editor */
async function submit({ sync, draft, doc }) {
  await sync.send();
  if (sync.status === "conflict")
    return "Some edits clash with another version. Close this, and choose which to keep.";
  if (sync.status !== "saved")
    return "Your latest edits have not reached the server, so this cannot be submitted yet. They are kept.";
  try {
    location.assign((await request(doc.urls.submit, { key: doc.key, heads: draft.heads })).next);
    return "";
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    if ([401, 403, 404].includes(error.status))
      return "You are no longer signed in. Your work is saved: reload the page, sign in and submit again.";
    if (error.status === 400) return error.message;
    if (error.status !== 409) return `${error.message} Your work is saved, but it is not submitted.`;
    await sync.catchUp();
    return "This session was also edited in another tab or on the server. Those edits are now shown here: look again, then submit.";
  }
}
