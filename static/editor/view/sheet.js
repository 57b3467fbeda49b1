/** @import {Spot} from "../types.js" */
/** @import {Conversation} from "../model/conversation.js" */
/** @import {Stretch} from "./row.js" */
/** @typedef {{element: HTMLElement, turns: Turn[], drawn: boolean}} Chunk */
import { countWhile } from "../model/passage.js";
import { el } from "./dom.js";
import { CHARACTERS_A_LINE, Row } from "./row.js";
import { Turn } from "./turn.js";

const CHUNK_LINES = 36;
const VOICES = 4;

/**
 * The conversation on the page. It is cut into chunks of about a screen, which the browser lays
 * out only near the view, so opening and editing cost the same however long the session is.
 */
export class Sheet {
  /** @type {Chunk[]} */
  #chunks = [];
  /** Each message's parts, with their chunks. @type {[Turn, Chunk][][]} */
  #parts = [];
  /** @type {Map<string, HTMLElement | undefined>} */
  #marked = new Map();
  #caret = el("div", "caret");
  #voices;

  /** @param {HTMLElement} element The scrolling area. @param {Conversation} conversation */
  constructor(element, conversation) {
    this.element = element;
    this.conversation = conversation;
    this.#voices = [...new Set(conversation.messages.map(({ speaker }) => speaker))];
    this.#plan();
    const paper = el("div", conversation.isEmail ? "paper email" : "paper transcript");
    for (const chunk of this.#chunks) paper.append(chunk.element);
    element.append(paper);
  }

  #plan() {
    const { conversation } = this;
    let lines = Infinity;
    const close = () =>
      this.#chunks
        .at(-1)
        ?.element.style.setProperty("contain-intrinsic-height", `auto ${Math.round(lines)}lh`);
    conversation.messages.forEach(({ text }, message) => {
      const cuts = text.length > CHUNK_LINES * CHARACTERS_A_LINE ? conversation.passage(message).blocks : [];
      const share = text.length / CHARACTERS_A_LINE + conversation.segments(message).length * 0.8;
      this.#parts[message] = [0, ...cuts].map((from, i) => {
        if (lines >= CHUNK_LINES) {
          close();
          this.#addChunk();
          lines = 0;
        }
        lines += share / (cuts.length + 1) + (conversation.isEmail && !i ? 3 : 0.4);
        const turn = new Turn(message, from, cuts[i] ?? Infinity);
        const chunk = this.#chunks[this.#chunks.length - 1];
        chunk.turns.push(turn);
        return [turn, chunk];
      });
    });
    close();
  }

  #addChunk() {
    const chunk = { element: el("div", "chunk"), turns: [], drawn: false };
    chunk.element.addEventListener("contentvisibilityautostatechange", (event) => {
      if (!(/** @type {ContentVisibilityAutoStateChangeEvent} */ (event).skipped)) this.#draw(chunk);
    });
    this.#chunks.push(chunk);
  }

  /** @param {Chunk | undefined} chunk */
  #draw(chunk) {
    if (!chunk || chunk.drawn) return;
    chunk.drawn = true;
    for (const turn of chunk.turns) {
      const voice = this.#voices.indexOf(this.conversation.messages[turn.message].speaker) % VOICES;
      chunk.element.append(turn.draw(this.conversation, voice));
    }
    chunk.element.classList.add("drawn");
  }

  /** Draw the remaining chunks a few at a time, so that screen readers have the whole text. */
  drawRest() {
    const waiting = this.#chunks.filter(({ drawn }) => !drawn);
    for (const chunk of waiting.slice(0, 6)) this.#draw(chunk);
    if (waiting.length) setTimeout(() => this.drawRest(), 30);
  }

  /** Redraw what has changed in a message, and the replies that quote it. @param {number} message */
  update(message) {
    const { conversation } = this;
    const quoting = [...conversation.replying].filter((other) =>
      conversation.segments(other).some(({ reply }) => reply?.[0] === message),
    );
    for (const other of new Set([message, ...quoting]))
      for (const [turn] of this.#parts[other]) turn.update(conversation);
  }

  /** The row or skip that holds a position, drawn if it was not. @param {number} message @param {number} position */
  stretchAt(message, position) {
    const skip = this.conversation
      .passage(message)
      .skip.find(([start, end]) => start <= position && position < end);
    const start = skip?.[0] ?? this.conversation.at(message, position)?.start ?? 0;
    const [turn, chunk] = this.#part(message, start);
    this.#draw(chunk);
    return turn.stretches.get(start);
  }

  /** @param {number} message @param {number} position */
  #part(message, position) {
    const parts = this.#parts[message];
    return parts[countWhile(parts.length, (i) => parts[i][0].from <= position) - 1];
  }

  /** Give a class to one segment, and take it from the last that had it. @param {string} name @param {Spot | null} spot */
  mark(name, spot) {
    const element = spot ? this.stretchAt(spot.message, spot.start)?.element : undefined;
    if (element === this.#marked.get(name)) return;
    this.#marked.get(name)?.classList.remove(name);
    element?.classList.add(name);
    this.#marked.set(name, element);
  }

  /** The segments that are wholly on the screen. */
  spotsInView() {
    const view = this.element.getBoundingClientRect();
    const rows = this.#chunks
      .filter(({ element }) => {
        const { top, bottom } = element.getBoundingClientRect();
        return bottom > view.top && top < view.bottom;
      })
      .flatMap(({ turns }) => turns.flatMap(({ stretches }) => [...stretches.values()]))
      .filter((row) => {
        const { top, bottom } = row.text.getBoundingClientRect();
        return row instanceof Row && top >= view.top && bottom <= view.bottom;
      });
    return rows.flatMap(({ message, start }) => this.conversation.at(message, start) ?? []);
  }

  /** Show a segment with some of what surrounds it. @param {Spot} spot @param {"nearest" | "start"} [block] */
  reveal({ message, start }, block = "nearest") {
    const chunk = this.#chunks.indexOf(this.#part(message, start)[1]);
    for (const near of [chunk - 1, chunk, chunk + 1]) this.#draw(this.#chunks[near]);
    const row = this.stretchAt(message, start);
    // Of a segment that takes much of the window, show the beginning.
    const tall = row && row.element.offsetHeight > this.element.clientHeight * 0.4;
    row?.element.scrollIntoView({ block: tall ? "start" : block });
  }

  /** Scroll to one place in a row that may be taller than the window. @param {Stretch} row @param {number} position */
  revealPosition(row, position) {
    // Until text is laid out its height is a guess, and a wrong one just above would push the place off the screen.
    const chunk = row.element.closest(".chunk");
    const near = [chunk?.previousElementSibling, chunk, ...row.blocksAround(position)];
    for (const element of near) element?.classList.add("laid-out");
    this.showCaret(row, position).scrollIntoView({ block: "nearest" });
    this.hideCaret();
  }

  /** Put the caret before the word at a position. @param {Stretch} row @param {number} position */
  showCaret(row, position) {
    const letter = row.range(position, position + 1).getBoundingClientRect();
    const edge = row.range(position, position).getBoundingClientRect();
    const gap = row.range(row.passage.trimBack(position), position).getBoundingClientRect();
    const box = row.element.getBoundingClientRect();
    const sameLine = (/** @type {DOMRect} */ other) => Math.abs(other.top - letter.top) < letter.height / 2;
    const lineStart = row.text.matches(":dir(rtl)") ? letter.right + 2 : letter.left - 2;
    const x = sameLine(gap) && sameLine(edge) ? (gap.left + gap.right) / 2 : lineStart;
    this.#caret.style.translate = `${x - box.left}px ${letter.top - box.top}px`;
    this.#caret.style.height = `${letter.height}px`;
    row.element.append(this.#caret);
    return this.#caret;
  }

  hideCaret() {
    this.#caret.remove();
  }
}
