// The mouse in the conversation: a click selects, a click between words splits, and a boundary drags.
/** @import {Editor} from "../editor.js" */
import { moveStart, split } from "../boundaries.js";
import { possibleStarts } from "../model/edits.js";
import { around } from "./dom.js";
import { Row, stretchAround } from "./row.js";

// How far into a word a click still counts as beside it, in pixels.
const REACH = 2.5;

/** The row and text position under the pointer. @param {MouseEvent} event */
function under({ clientX, clientY }) {
  const caret = document.caretPositionFromPoint?.(clientX, clientY);
  const range = caret ? null : document.caretRangeFromPoint?.(clientX, clientY);
  const node = caret?.offsetNode ?? range?.startContainer;
  const row = stretchAround(node);
  const position = node && row?.positionOf(node, caret?.offset ?? range?.startOffset ?? 0);
  return row instanceof Row && position !== undefined ? { row, position } : null;
}

/** The word before which the pointer lies in a gap. @param {MouseEvent} event */
function gapUnder(event) {
  const found = under(event);
  if (!found) return null;
  const { row, position } = found;
  const word = row.passage.wordsBetween(Math.max(row.start, position - 1), row.end)[0];
  if (word === undefined) return null;
  const boxes = [
    ...row.range(row.passage.trimBack(word), word).getClientRects(),
    ...row.range(word, word).getClientRects(),
  ];
  const { clientX: x, clientY: y } = event;
  const hit = boxes.some(
    (box) =>
      x >= box.left - REACH && x <= box.right + REACH && y >= box.top - REACH && y <= box.bottom + REACH,
  );
  return hit ? { row, word } : null;
}

/** @param {Editor} editor */
export function watchPointer(editor) {
  const { sheet, conversation } = editor;
  const area = sheet.element;
  /** @type {{message: number, start: number, words: number[], to: number} | null} */
  let drag = null;
  let dragged = false;
  let touch = false;

  /** @param {MouseEvent} event */
  const splittable = (event) =>
    editor.mayCut && editor.mode?.name !== "reply" && around(event, ".text") ? gapUnder(event) : null;

  document.addEventListener("keydown", () => (editor.pointing = false), true);
  document.addEventListener("pointerdown", (event) => {
    if (!around(event, "dialog")) editor.pointing = Boolean(around(event, "#conversation"));
  });

  area.addEventListener("pointerdown", (event) => {
    touch = event.pointerType === "touch";
    dragged = false;
    const row = stretchAround(around(event, ".grip"));
    const spot = row && conversation.at(row.message, row.start);
    if (!spot || !editor.mayCut || editor.mode || event.button) return;
    const words = possibleStarts(row.passage, conversation.segments(spot.message), spot.index);
    drag = { message: spot.message, start: spot.start, words, to: spot.start };
    area.setPointerCapture(event.pointerId);
    area.classList.add("dragging");
    area.focus({ preventScroll: true });
    event.preventDefault();
  });

  area.addEventListener("pointermove", (event) => {
    if (drag) {
      const found = under(event);
      if (found?.row.message !== drag.message || !drag.words.length) return;
      const distance = (/** @type {number} */ word) => Math.abs(word - found.position);
      const nearest = drag.words.reduce((best, word) => (distance(word) < distance(best) ? word : best));
      // Until the pointer has left the grip, this is a click and not a drag.
      drag.to = document.elementFromPoint(event.clientX, event.clientY)?.matches(".grip")
        ? drag.start
        : nearest;
      const row = sheet.stretchAt(drag.message, drag.to);
      if (row) sheet.showCaret(row, drag.to);
    } else if (!editor.mode) {
      const gap = event.buttons ? null : splittable(event);
      if (gap) sheet.showCaret(gap.row, gap.word);
      else sheet.hideCaret();
    }
  });

  /** @param {boolean} drop */
  function endDrag(drop) {
    if (!drag) return;
    const spot = conversation.at(drag.message, drag.start);
    if (spot && drop) moveStart(editor, spot, drag.to, spot.index);
    drag = null;
    dragged = true;
    area.classList.remove("dragging");
    sheet.hideCaret();
  }
  area.addEventListener("pointerup", () => endDrag(true));
  area.addEventListener("pointercancel", () => endDrag(false));
  area.addEventListener("keydown", () => endDrag(false));
  area.addEventListener("pointerleave", () => editor.mode || sheet.hideCaret());

  area.addEventListener("click", (event) => {
    const row = stretchAround(around(event, ".segment") ?? around(event, ".turn")?.querySelector(".segment"));
    const spot = row && conversation.at(row.message, row.start);
    if (!spot || dragged || around(event, ".skip, button") || !getSelection()?.isCollapsed) return;
    if (editor.mode?.pick) return editor.mode.pick(spot);
    // A finger has no hover to warn it of a gap, so its first tap only selects.
    const careful = event.detail > 1 || (touch && !row.element.matches(".selected"));
    const gap = careful ? null : splittable(event);
    editor.setMode(null);
    const answered = around(event, ".reply") && spot.segment.reply && conversation.at(...spot.segment.reply);
    editor.select(answered || spot, Boolean(answered));
    if (gap?.row === row) split(editor, spot, gap.word);
    else if (around(event, ".tag")) editor.run("palette");
    else if (around(event, ".note")) editor.run("note");
    else if (around(event, ".time") && editor.doc.recording) editor.run("play");
  });
}
