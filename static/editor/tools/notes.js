// A segment's note, and the session's memo and ratings. All are saved as they are typed.
/** @import {Editor} from "../editor.js" */
/** @import {Ratings, Scale, Spot} from "../types.js" */
import { drawSheets } from "../comparing/sides.js";
import { update } from "../model/edits.js";
import { byId, el } from "../view/dom.js";
import { openDialog } from "./dialog.js";

// A scale with more steps than this is a list to choose from, not a row of buttons.
const MOST_STEPS = 11;

/** @param {Editor} editor @param {HTMLTextAreaElement} field @param {() => string} text */
function keepFilled(editor, field, text) {
  editor.refill = () => {
    if (field.value !== text()) field.value = text();
  };
  editor.refill();
}

/** @param {Editor} editor @param {Spot} spot */
export function openNote(editor, spot) {
  const { draft, conversation } = editor;
  const field = byId("note-text", HTMLTextAreaElement);
  byId("note-quote").textContent = conversation.text(spot, 200);
  keepFilled(editor, field, () => conversation.at(spot.message, spot.start)?.segment.note ?? "");
  field.oninput = () => {
    const index = conversation.at(spot.message, spot.start)?.index ?? 0;
    draft.type(String(spot.message), update(draft.segments(spot.message), index, { note: field.value }));
  };
  draft.endTyping();
  const dialog = openDialog(editor, "note");
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    dialog.close();
  };
}

/** @param {Editor} editor */
export function openMemo(editor) {
  const { draft, doc, locked } = editor;
  const field = byId("memo-text", HTMLTextAreaElement);
  keepFilled(editor, field, () => String(draft.values.memo));
  field.readOnly = locked;
  field.oninput = () => draft.type("memo", field.value);
  byId("sheets").replaceChildren(...drawSheets(doc));
  byId("scales").replaceChildren(...doc.scales.map((scale) => drawScale(editor, scale)));
  draft.endTyping();
  openDialog(editor, "memo");
}

/** @param {Editor} editor @param {Scale} scale */
function drawScale({ draft, locked }, { id, name, low, high, description }) {
  const ratings = () => /** @type {Ratings} */ (draft.values.ratings);
  const current = String(ratings()[id] ?? "");
  const steps = ["", ...Array.from({ length: high - low + 1 }, (_, step) => String(low + step))];
  const label = (/** @type {string} */ step) => step || "Not rated";
  const radio = (/** @type {string} */ value) =>
    el(
      "label",
      "",
      Object.assign(el("input", ""), {
        type: "radio",
        name: `scale-${id}`,
        value,
        checked: value === current,
      }),
      label(value),
    );
  const choices =
    steps.length > MOST_STEPS + 1
      ? Object.assign(
          el("select", "", ...steps.map((step) => new Option(label(step), step, false, step === current))),
          { ariaLabel: name },
        )
      : el("div", "steps", ...steps.map(radio));
  const fieldset = el(
    "fieldset",
    "scale",
    el("legend", "", name),
    description && el("p", "", description),
    choices,
  );
  fieldset.disabled = locked;
  fieldset.onchange = ({ target }) => {
    const { value } = /** @type {HTMLInputElement} */ (target);
    /** @type {Ratings} */
    const next = { ...ratings(), [id]: Number(value) };
    if (!value) delete next[id];
    draft.change("ratings", next);
  };
  return fieldset;
}
