// Buttons on the row under the mouse, so that most corrections take one click.
/** @import {Editor} from "../editor.js" */
/** @import {Code, Spot} from "../types.js" */
import { codeName, isLong, shortName } from "../model/codebook.js";
import { likeliestCodes, percentage } from "../model/suggestions.js";
import { around, el } from "./dom.js";
import { tint } from "./labels.js";
import { stretchAround } from "./row.js";

const OTHER_CODES = 3;

/** The keys and the side panel do the same, so Tab passes these by.
 * @param {string} className @param {string} text @param {Record<string, string>} data */
function button(className, text, data) {
  const element = Object.assign(el("button", className, el("bdi", "", text)), { tabIndex: -1 });
  Object.assign(element.dataset, data);
  return element;
}

/** @param {{code: Code, probability?: number}} choice */
function codeButton({ code, probability }) {
  const says = probability === undefined ? codeName(code) : `${percentage(probability)} ${codeName(code)}`;
  return tint(button("", shortName(code), { code: String(code.id), says }), code);
}

/** @param {Editor} editor @param {Spot} spot */
function buttonsFor({ conversation, mayCut }, spot) {
  const others = likeliestCodes(conversation, spot, OTHER_CODES + 1)
    .filter(({ code }) => code.id !== spot.segment.code)
    .slice(0, OTHER_CODES);
  const stacked = others.some(({ code }) => isLong(shortName(code)));
  const buttons = [el("div", stacked ? "others stacked" : "others", ...others.map(codeButton))];
  const joinable = conversation
    .passage(spot.message)
    .touchesPrevious(conversation.segments(spot.message), spot.index);
  if (!mayCut || !joinable) return buttons;
  return [...buttons, button("join", "", { command: "mergeUp", says: "Merge with above" })];
}

/** @param {Editor} editor */
export function watchShortcuts(editor) {
  const { sheet, conversation } = editor;
  const strip = Object.assign(el("div", "shortcuts"), { ariaHidden: "true" });
  let shownFor = "";

  /** @param {HTMLElement | null} element */
  function show(element) {
    const row = stretchAround(element);
    const spot = row && conversation.at(row.message, row.start);
    if (!spot || editor.locked || editor.mode) return strip.remove();
    // A new code leaves the buttons as they are, so that none changes under the mouse.
    const span = `${spot.start}:${spot.end}`;
    if (span === shownFor && strip.parentNode === row.element) return;
    shownFor = span;
    strip.replaceChildren(...buttonsFor(editor, spot));
    row.element.append(strip);
  }

  // Only when the mouse moves: a button must not appear under a finger, or under a mouse at rest.
  sheet.element.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch" && !event.buttons) show(around(event, ".segment"));
  });
  document.addEventListener("keydown", () => strip.remove());
  strip.addEventListener("mousedown", (event) => event.preventDefault());
  strip.addEventListener("click", (event) => {
    const row = stretchAround(strip);
    const pressed = around(event, "button");
    if (!row || !pressed) return;
    // After a merge, the second half of a double click would land on the next row.
    if (event.detail > 1) return event.stopPropagation();
    // The page's own listener then presses the button for the selected segment.
    editor.select(conversation.at(row.message, row.start), false);
    for (const each of strip.querySelectorAll("button")) each.classList.toggle("given", each === pressed);
  });
}
