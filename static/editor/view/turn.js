/** @import {Conversation} from "../model/conversation.js" */
/** @import {Stretch} from "./row.js" */
import { countWhile } from "../model/passage.js";
import { arrange, el } from "./dom.js";
import { clock, sentAt } from "./labels.js";
import { LONG, Row, drawSkip } from "./row.js";

/** A message as drawn, or one part of a long message: the segments and skips that start in a range of it. */
export class Turn {
  /** By start position. @type {Map<number, Stretch>} */
  stretches = new Map();
  /** @type {HTMLElement | null} */
  element = null;
  #body = /** @type {HTMLElement | null} */ (null);

  /** @param {number} message @param {number} from @param {number} to */
  constructor(message, from, to) {
    this.message = message;
    this.from = from;
    this.to = to;
  }

  /** @param {Conversation} conversation @param {number} voice Which of the speakers' colours to use. */
  draw(conversation, voice) {
    this.#body = el("div", "body");
    this.element = el(
      "div",
      `turn voice-${voice}`,
      this.from === 0 && this.#heading(conversation),
      this.#body,
    );
    if (this.from === 0) this.element.classList.add("opening");
    this.update(conversation);
    return this.element;
  }

  /** @param {Conversation} conversation */
  #heading({ messages, isEmail }) {
    const { speaker, role, start, sent, subject } = messages[this.message];
    return el(
      "div",
      "heading",
      el("bdi", "speaker", speaker),
      // A placeholder does not tell the coach from the client.
      isEmail && role && /^Person \d+$/.test(speaker) && el("span", "role", role),
      typeof start === "number" && el("span", "time", clock(start)),
      sent && el("span", "sent", sentAt(sent)),
      isEmail && subject && el("bdi", "subject", subject),
    );
  }

  /** Bring the rows up to date, touching only those that differ. @param {Conversation} conversation */
  update(conversation) {
    const { message, from, to } = this;
    if (!this.#body) return;
    const old = this.stretches;
    this.stretches = new Map();
    const segments = conversation.segments(message);
    const first = countWhile(segments.length, (i) => segments[i].start < from);
    const spots = [];
    for (let index = first; segments[index]?.start < to; index++)
      spots.push(conversation.spot(message, index));
    // Cutting the start off a long segment leaves its row to the remainder, which is costly to lay out.
    const last = spots.at(-1);
    const long =
      last && last.end - last.start > LONG && [...old.values()].find(({ end }) => end === last.end);
    if (long) {
      old.delete(long.start);
      old.set(last.start, long);
    }
    for (const spot of spots) {
      const kept = old.get(spot.start);
      const row = kept instanceof Row ? kept : new Row(conversation, message);
      row.update(conversation, spot);
      this.stretches.set(spot.start, row);
    }
    for (const span of conversation.passage(message).skip) {
      if (span[0] >= from && span[0] < to)
        this.stretches.set(span[0], old.get(span[0]) ?? drawSkip(conversation, message, span));
    }
    arrange(
      this.#body,
      [...this.stretches].sort(([a], [b]) => a - b).map(([, { element }]) => element),
    );
  }
}
