/** @import {Editor} from "../editor.js" */
/** @import {Code, Spot} from "../types.js" */
import { codeName, hasShortForm, isLong } from "../model/codebook.js";
import { around, byId, el } from "../view/dom.js";
import { codeLabel } from "../view/labels.js";
import { toast } from "../view/voice.js";
import { openDialog } from "./dialog.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

/** Find any code that fits the speaker by a few letters. @param {Editor} editor @param {Spot} spot */
export function openPalette(editor, spot) {
  const { codebook, messages } = editor.conversation;
  const { role, speaker } = messages[spot.message];
  const allowed = codebook.forRole(role);
  if (!allowed.length) return toast(`No code in the codebook applies to ${speaker}.`);
  const input = byId("palette-input", HTMLInputElement);
  const list = byId("palette-list");
  /** @type {Code[]} */
  let codes = [];
  let active = 0;

  function search() {
    const query = input.value.trim();
    codes = query ? codebook.search(query, role) : allowed;
    list.replaceChildren(...codes.map((code, index) => option(code, index, !query)));
    activate(query ? 0 : codes.findIndex(({ id }) => id === spot.segment.code));
  }

  /** @param {Code} code @param {number} index @param {boolean} asTree */
  function option(code, index, asTree) {
    const parents = codebook.ancestors(code);
    const item = el(
      "div",
      isLong(codeName(code)) ? "option long" : "option",
      codeLabel(code),
      !asTree && parents.length > 0 && el("span", "path", codeName(parents[parents.length - 1])),
      hasShortForm(code) &&
        code.code.toLowerCase() !== codeName(code).toLowerCase() &&
        el("span", "short", code.code),
      code.key && el("kbd", "", code.key),
    );
    if (asTree)
      item.style.setProperty("--depth", String(parents.filter((parent) => allowed.includes(parent)).length));
    return Object.assign(item, { id: `palette-option-${index}`, role: "option", ariaSelected: "false" });
  }

  /** @param {number} index */
  function activate(index) {
    list.children[active]?.setAttribute("aria-selected", "false");
    active = Math.max(0, Math.min(index, codes.length - 1));
    const item = list.children[active];
    item?.setAttribute("aria-selected", "true");
    item?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", item?.id ?? "");
    byId("palette-detail").replaceChildren(
      ...(item ? details(codes[active]) : [el("p", "", `No code for ${speaker} matches that.`)]),
    );
  }

  /** @param {Code} code */
  function details(code) {
    return [
      el("p", "path", [...codebook.ancestors(code).map(codeName), code.code].join(" › ")),
      el("h3", "", codeLabel(code)),
      Object.assign(el("p", "", code.definition || "This code has no definition yet."), { dir: "auto" }),
      ...(code.examples
        ? [el("h4", "", "Examples"), Object.assign(el("p", "examples", code.examples), { dir: "auto" })]
        : []),
    ];
  }

  function choose() {
    if (!codes[active]) return;
    dialog.close();
    if (editor.spot) editor.recode(editor.spot, codes[active]);
  }

  /** @param {Event} event */
  function point(event) {
    const index = [...list.children].findIndex((item) => item === around(event, ".option"));
    if (index >= 0 && index !== active) activate(index);
    return index >= 0;
  }

  input.value = "";
  input.oninput = search;
  input.onkeydown = (event) => {
    if (event.isComposing || !(event.key === "Enter" || event.key in STEPS)) return;
    event.preventDefault();
    if (event.key === "Enter") choose();
    else activate(active + STEPS[event.key]);
  };
  list.onpointermove = (event) => void ((event.movementX || event.movementY) && point(event));
  list.onclick = (event) => point(event) && choose();
  byId("palette-quote").textContent = editor.conversation.text(spot, 200);
  const dialog = openDialog(editor, "palette");
  search();
}
