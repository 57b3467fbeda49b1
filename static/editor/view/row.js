/** @import {Spot} from "../types.js" */
/** @import {Conversation} from "../model/conversation.js" */
/** @import {Passage} from "../model/passage.js" */
import { Comparison } from "../comparing/comparison.js";
import { drawSides } from "../comparing/sides.js";
import { sameSegment } from "../model/edits.js";
import { arrange, el } from "./dom.js";
import { tag, quote, tint } from "./labels.js";

export const LONG = 3000;
const SHORT_SKIP = 80;
const QUOTED = /^(?:>|From: |-+ ?Original)|wrote:/m;
export const CHARACTERS_A_LINE = 72;

/** @type {WeakMap<Node, Stretch>} */
const stretches = new WeakMap();

/** The drawn segment or skip that holds a node. @param {Node | null | undefined} node */
export function stretchAround(node) {
  for (; node; node = node.parentNode) if (stretches.has(node)) return stretches.get(node);
  return undefined;
}

/** @param {string} text */
function drawBlock(text) {
  const block = el("div", "block", text);
  block.style.containIntrinsicHeight = `auto ${Math.ceil(text.length / CHARACTERS_A_LINE)}lh`;
  return block;
}

/** A drawn piece of a message's text. It maps positions to the DOM and back. */
export class Stretch {
  text = el("div", "text");
  /** Each text node, with the unit at which it starts. @type {[Text, number][]} */
  #nodes = [];
  /** By the positions that they span. @type {Map<string, HTMLElement>} */
  #blocks = new Map();
  start = -1;
  end = -1;

  /** @param {HTMLElement} element @param {Passage} passage @param {number} message */
  constructor(element, passage, message) {
    this.element = element;
    this.passage = passage;
    this.message = message;
    this.text.dir = "auto";
    stretches.set(element, this);
  }

  /** A long text is drawn in blocks, of which the browser lays out only those that are new and in view.
   * @param {number} start @param {number} end */
  draw(start, end) {
    if (start === this.start && end === this.end) return;
    const { passage } = this;
    Object.assign(this, { start, end });
    const cuts = end - start > LONG ? passage.blocks.filter((cut) => cut > start && cut < end) : [];
    const old = this.#blocks;
    this.#blocks = new Map();
    this.#nodes = [start, ...cuts].map((from, i) => {
      const to = cuts[i] ?? end;
      if (!cuts.length) return [new Text(passage.slice(from, to)), passage.unit(from)];
      const block = old.get(`${from}:${to}`) ?? drawBlock(passage.slice(from, to));
      this.#blocks.set(`${from}:${to}`, block);
      return [/** @type {Text} */ (block.firstChild), passage.unit(from)];
    });
    arrange(this.text, cuts.length ? [...this.#blocks.values()] : [this.#nodes[0][0]]);
  }

  /** @param {number} start @param {number} end */
  range(start, end) {
    const range = new Range();
    range.setStart(...this.#point(start));
    range.setEnd(...this.#point(end));
    return range;
  }

  /** The blocks of a long text that can share the screen with a position. @param {number} position */
  blocksAround(position) {
    const blocks = [...this.#blocks.values()];
    const [node] = this.#point(position);
    const own = blocks.findIndex((block) => block.firstChild === node);
    return blocks.slice(Math.max(0, own - 3), own + 1);
  }

  /** @param {Node} node @param {number} offset */
  positionOf(node, offset) {
    const found = this.#nodes.find(([text]) => text === node);
    return found && this.passage.position(found[1] + offset);
  }

  /** @param {number} position @returns {[Text, number]} */
  #point(position) {
    const unit = this.passage.unit(Math.max(this.start, position));
    const [node, from] = this.#nodes.findLast(([, first]) => first <= unit) ?? this.#nodes[0];
    return [node, Math.min(unit - from, node.length)];
  }
}

/** Text that is shown but not coded: folded, unless it is only a few words.
 * @param {Conversation} conversation @param {number} message @param {[number, number]} span */
export function drawSkip(conversation, message, [start, end]) {
  const passage = conversation.passage(message);
  const text = passage.slice(start, end);
  const lines = text.trim().split("\n").length;
  const folded = lines > 1 || text.length > SHORT_SKIP;
  const label = QUOTED.test(text) ? "Quoted text" : "Not coded";
  const element = folded
    ? el("details", "skip", el("summary", "", lines > 1 ? `${label}, ${lines} lines` : label))
    : el("div", "skip");
  const skip = new Stretch(element, passage, message);
  const first = start + text.length - text.trimStart().length;
  skip.draw(first, Math.max(first, passage.trimBack(end)));
  const button = el("button", "small unskip", "Code this text");
  button.dataset.skip = `${message}:${start}:${end}`;
  element.append(skip.text, button);
  return skip;
}

/** One segment: its text, with its code beside it and its note and reply beneath. */
export class Row extends Stretch {
  #margin = el("div", "margin");
  /** @type {HTMLElement | null} */
  #extras = null;
  /** @type {Spot["segment"] | null} */
  #drawn = null;
  #answered = "";
  /** @type {HTMLElement[]} */
  #sides = [];

  /** @param {Conversation} conversation @param {number} message */
  constructor(conversation, message) {
    super(el("div", "segment"), conversation.passage(message), message);
    this.element.append(this.text, this.#margin);
  }

  /** @param {Conversation} conversation @param {Spot} spot */
  #setStart(conversation, { message, index, start }) {
    const { element, passage } = this;
    const movable = passage.touchesPrevious(conversation.segments(message), index);
    element.dataset.at = `${message}:${start}`;
    element.classList.toggle(
      "paragraph",
      movable && /\n\s*\n/.test(passage.slice(passage.trimBack(start), start)),
    );
    element.querySelector(".grip")?.remove();
    if (movable) element.prepend(Object.assign(el("div", "grip"), { title: "Drag to move this boundary" }));
  }

  /** @param {Conversation} conversation @param {Spot} spot */
  update(conversation, spot) {
    const { message, segment, start, end } = spot;
    if (start !== this.start) this.#setStart(conversation, spot);
    this.draw(start, end);
    if (conversation instanceof Comparison) {
      for (const old of this.#sides) old.remove();
      this.element.append(...(this.#sides = drawSides(conversation, spot)));
    }
    const target = segment.reply && conversation.at(...segment.reply);
    const answered = target ? quote(conversation, target) : "";
    const state = conversation.state(message, segment);
    const unchanged = answered === this.#answered && state === this.element.dataset.state;
    if (this.#drawn && sameSegment(this.#drawn, segment) && unchanged) return;
    this.#drawn = segment;
    this.#answered = answered;

    const code = conversation.codebook.get(segment.code);
    tint(this.element, code).dataset.state = state;
    this.#margin.replaceChildren(
      state === "free" ? "" : tag(code, state),
      segment.flag ? Object.assign(el("span", "flag"), { title: "Flagged for discussion" }) : "",
    );
    this.#extras?.remove();
    if (!answered && !segment.note) return;
    this.#extras = el(
      "div",
      "extras",
      answered && el("p", "reply", "Replies to ", el("bdi", "", answered)),
      segment.note && Object.assign(el("p", "note", segment.note), { dir: "auto" }),
    );
    this.element.append(this.#extras);
  }
}
