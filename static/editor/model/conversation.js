/** @import {CodingDocument, Segment, Spot} from "../types.js" */
import { Codebook } from "./codebook.js";
import { Passage, countWhile } from "./passage.js";

export const DOUBTFUL_BELOW = 0.6;
const NOTHING = { total: 0, open: 0, uncoded: 0, flagged: 0 };
const COUNTS = /** @type {(keyof typeof NOTHING)[]} */ (Object.keys(NOTHING));

/** A session as it is coded now: where its segments are, and which of them need a look. */
export class Conversation {
  /** @type {Passage[]} */
  #passages = [];
  /** Where the model's coded segments start, in each message. @type {number[][]} */
  #proposedStarts = [];
  #coded;
  #tally = { ...NOTHING };
  /** Each message's part of the tally. @type {(typeof NOTHING)[]} */
  #counted = [];
  /** The messages that have a reply link. @type {Set<number>} */
  replying = new Set();

  /**
   * @param {CodingDocument} doc
   * @param {(message: number) => Segment[]} segments Gives a message's current segments.
   */
  constructor(doc, segments) {
    this.messages = doc.session.messages;
    this.isEmail = doc.session.kind === "email";
    this.hints = doc.hints;
    this.segments = segments;
    this.codebook = new Codebook(doc.codes);
    // A parse has no codes, and the work is to check the boundaries.
    this.boundariesOnly = !doc.codes.length;
    this.#coded = this.messages.map(({ role }) => this.codebook.forRole(role).length > 0);
  }

  /** @param {number} message */
  passage(message) {
    return (this.#passages[message] ??= new Passage(this.messages[message]));
  }

  /** @param {number} message @param {number} index @returns {Spot} */
  spot(message, index) {
    const segments = this.segments(message);
    const segment = segments[index];
    return { message, index, segment, start: segment.start, end: this.passage(message).end(segments, index) };
  }

  /** The segment that holds a position, or else the message's nearest. @param {number} message @param {number} position */
  at(message, position) {
    const segments = this.messages[message] ? this.segments(message) : [];
    if (!segments.length) return null;
    return this.spot(
      message,
      Math.max(0, countWhile(segments.length, (i) => segments[i].start <= position) - 1),
    );
  }

  /** @param {Spot} spot @param {number} [limit] The most characters to give. */
  text({ message, start, end }, limit = Infinity) {
    return (
      this.passage(message).slice(start, Math.min(end, start + limit)) + (end - start > limit ? "…" : "")
    );
  }

  /**
   * The nearest segment in a direction that passes a test.
   * @param {Spot | null} from Null starts from outside the session's beginning or end.
   * @param {1 | -1} direction
   * @param {(message: number, segment: Segment) => boolean} [test]
   */
  seek(from, direction, test = () => true) {
    const first = from?.message ?? (direction > 0 ? 0 : this.messages.length - 1);
    for (let message = first; this.messages[message]; message += direction) {
      const segments = this.segments(message);
      const edge = direction > 0 ? 0 : segments.length - 1;
      for (
        let index = message === from?.message ? from.index + direction : edge;
        segments[index];
        index += direction
      ) {
        if (test(message, segments[index])) return this.spot(message, index);
      }
    }
    return null;
  }

  /** False for a speaker whom no code fits. @param {number} message */
  needsReview(message) {
    return this.boundariesOnly || this.#coded[message];
  }

  /** @param {number} message @param {Segment} segment */
  isUncoded(message, segment) {
    return this.#coded[message] && segment.code === null;
  }

  /** @param {number} message @param {Segment} segment */
  isOpen(message, segment) {
    return this.needsReview(message) && (segment.origin === "proposed" || this.isUncoded(message, segment));
  }

  /** @param {number} message */
  proposedStarts(message) {
    return (this.#proposedStarts[message] ??= Object.keys(this.hints?.[message]?.codes ?? {}).map(Number));
  }

  /** @param {number} message */
  hasProposedCodes(message) {
    return this.proposedStarts(message).length > 0;
  }

  /** Whether a segment's words are no longer those that the model gave a code. @param {number} message @param {Segment} segment */
  isReshaped(message, { start }) {
    const [starts, segments] = [this.proposedStarts(message), this.segments(message)];
    const next = countWhile(starts.length, (i) => starts[i] <= start);
    const end = segments[countWhile(segments.length, (i) => segments[i].start <= start)]?.start;
    return next > 0 && (starts[next - 1] !== start || starts[next] !== end);
  }

  /** @param {number} message @param {Segment} segment */
  #isDoubtful(message, segment) {
    if (!this.#coded[message] || segment.origin !== "proposed") return false;
    const best = this.hints?.[message]?.codes[segment.start]?.[0]?.[1] ?? 1;
    return best < DOUBTFUL_BELOW || this.isReshaped(message, segment);
  }

  /** The one word that says how far a segment has got. @param {number} message @param {Segment} segment @returns {string} */
  state(message, segment) {
    if (segment.code === null && !this.boundariesOnly) return this.#coded[message] ? "uncoded" : "free";
    return this.#isDoubtful(message, segment) ? "doubtful" : segment.origin;
  }

  /** Where the jump keys stop, most pressing first. @returns {((message: number, segment: Segment) => boolean)[]} */
  get stops() {
    return [
      (message, segment) => this.isUncoded(message, segment) || this.#isDoubtful(message, segment),
      this.isOpen.bind(this),
    ];
  }

  firstOpen() {
    return this.seek(null, 1, this.isOpen.bind(this));
  }

  /** Where to go once a segment is dealt with. @param {Spot} spot */
  after(spot) {
    return this.seek(spot, 1, (message) => this.needsReview(message));
  }

  /** Counts over the session. `total` leaves out speakers who need no review. */
  tally() {
    if (!this.#counted.length) for (const message of this.messages.keys()) this.#count(message);
    return { ...this.#tally };
  }

  /** Bring the tally up to date with a changed message, without going over the others. @param {number} message */
  recount(message) {
    if (this.#counted.length) this.#count(message);
  }

  /** @param {number} message */
  #count(message) {
    const before = this.#counted[message] ?? NOTHING;
    const now = { ...NOTHING };
    this.replying.delete(message);
    for (const segment of this.segments(message)) {
      if (segment.reply) this.replying.add(message);
      if (segment.flag) now.flagged++;
      if (this.needsReview(message)) now.total++;
      if (this.isOpen(message, segment)) now.open++;
      if (this.isUncoded(message, segment)) now.uncoded++;
    }
    for (const name of COUNTS) this.#tally[name] += now[name] - before[name];
    this.#counted[message] = now;
  }
}
