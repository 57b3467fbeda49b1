/** @import {Code, CodingDocument, Difference, Segment, Spot} from "./types.js" */
/**
 * @typedef {object} Mode A short detour, such as placing a split, in which keys mean other things.
 * @property {string} name
 * @property {Record<string, () => void>} keys
 * @property {(spot: Spot) => void} [pick] Takes a click on a segment.
 * @property {() => void} [beforeCoding] Finishes the detour, so that a code can be given in the same press.
 * @property {() => void} end
 */
import { Comparison, takeSide } from "./comparing/comparison.js";
import { describeSides, whose } from "./comparing/sides.js";
import { codeName } from "./model/codebook.js";
import { Conversation } from "./model/conversation.js";
import * as edits from "./model/edits.js";
import { Draft } from "./saving/draft.js";
import { Sync } from "./saving/sync.js";
import { byId } from "./view/dom.js";
import { describe } from "./view/labels.js";
import { Panel } from "./view/panel.js";
import { Sheet } from "./view/sheet.js";
import { showLock, showProgress, showSaving } from "./view/status.js";
import { say, sayPlace, toast } from "./view/voice.js";

/** Ties a draft to the page: what is selected, and what the coder's actions do to it. */
export class Editor {
  /** @type {Mode | null} */
  mode = null;
  /** When the coder last gave a command. */
  lastCommand = -Infinity;
  /** Whether the coder is clicking on the text, which must then not scroll away under the mouse. */
  pointing = false;
  /** The selection, as a position so that it outlasts edits. */
  place = { message: -1, position: 0 };
  /** Keeps an open dialog's text as the draft has it, which another tab may have changed. */
  refill = () => {};
  #due = { refresh: false, reveal: false };
  #edited;

  /** @param {CodingDocument} doc @param {(editor: Editor, command: string) => void} run */
  constructor(doc, run) {
    this.doc = doc;
    /** @param {string} command */
    this.run = (command) => run(this, command);
    this.draft = new Draft(doc, location.pathname);
    this.sync = new Sync(this.draft, doc.urls);
    this.comparison = doc.comparison && new Comparison(doc, this.draft.segments);
    this.conversation = this.comparison ?? new Conversation(doc, this.draft.segments);
    this.sheet = new Sheet(byId("conversation"), this.conversation);
    this.panel = new Panel(this.conversation);
    this.#edited = this.draft.outbox.size > 0;
    this.locked = !doc.editable || Boolean(doc.locked_because) || (doc.submitted && !this.#edited);
    this.draft.onChange = (target) => {
      this.#edited = true;
      if (/^\d/.test(target)) {
        this.conversation.recount(Number(target));
        this.sheet.update(Number(target));
      }
      this.refresh();
    };
  }

  get spot() {
    return this.conversation.at(this.place.message, this.place.position);
  }

  get mayCut() {
    return !this.locked && !this.doc.given_boundaries;
  }

  /** The difference between coders in which the selection lies. */
  get difference() {
    const { spot } = this;
    return spot ? this.comparison?.differencesIn(spot)[0] : undefined;
  }

  get revised() {
    return this.doc.revised || (this.doc.submitted && this.#edited);
  }

  /** @param {Spot | null} spot @param {boolean} [reveal] */
  select(spot, reveal = true) {
    if (!spot) return;
    this.place = { message: spot.message, position: spot.start };
    this.#due.reveal ||= reveal;
    sayPlace(
      `${describe(this.conversation, spot)} ${this.comparison ? describeSides(this.comparison, spot) : ""}`,
    );
    this.refresh();
  }

  /** Update everything around the text, once, however many changes a key makes. */
  refresh() {
    if (this.#due.refresh) return;
    this.#due.refresh = true;
    queueMicrotask(() => {
      const { spot } = this;
      const { reveal } = this.#due;
      this.#due = { refresh: false, reveal: false };
      showProgress(this);
      showSaving(this);
      showLock(this);
      this.refill();
      if (!spot) return;
      this.panel.show(spot);
      this.sheet.mark("selected", spot);
      const { difference } = this;
      this.sheet.mark("compared", difference ? this.conversation.at(spot.message, difference.start) : null);
      if (reveal) this.sheet.reveal(spot);
    });
  }

  focus() {
    this.sheet.element.focus({ preventScroll: true });
  }

  /** @param {Mode | null} mode */
  setMode(mode) {
    this.mode?.end();
    this.mode = mode;
    this.sheet.hideCaret();
    for (const bar of byId("modes").children) bar.toggleAttribute("hidden", bar.id !== `mode-${mode?.name}`);
  }

  /** Apply a pure edit to a segment's message. False if it changed nothing.
   * @param {Spot} spot @param {(segments: Segment[], index: number) => Segment[]} edit */
  apply({ message, start }, edit) {
    const before = this.draft.segments(message);
    // By position, since another tab's edit may have arrived since the segment was chosen.
    const after = edit(before, this.conversation.at(message, start)?.index ?? 0);
    this.draft.change(String(message), after);
    return after !== before;
  }

  /** @param {Spot} spot */
  accept(spot) {
    const reshaped = this.conversation.isReshaped(spot.message, spot.segment);
    this.apply(spot, (segments, index) => edits.accept(segments, index, reshaped));
    say(this.conversation.isUncoded(spot.message, spot.segment) ? "Left without a code." : "Accepted.");
    this.#moveOn(spot);
  }

  /** @param {Spot} spot @param {Code} code */
  recode(spot, code) {
    const reshaped = this.conversation.isReshaped(spot.message, spot.segment);
    this.apply(spot, (segments, index) => edits.recode(segments, index, code.id, reshaped));
    say(`Coded ${codeName(code)}.`);
    this.#moveOn(spot);
  }

  /** @param {Difference} difference @param {number} rank */
  takeSide(difference, rank) {
    const { message, end, sides } = difference;
    if (!sides[rank]) return;
    const taken = takeSide(
      this.conversation.passage(message),
      this.draft.segments(message),
      difference,
      sides[rank],
    );
    if (!edits.sameValue(taken, this.draft.segments(message))) this.draft.change(String(message), taken);
    say(`Took the side of ${whose(sides[rank])}.`);
    const last = this.conversation.at(message, end - 1);
    if (last) this.#moveOn(last);
  }

  /** @param {Spot} spot */
  #moveOn(spot) {
    const next = this.conversation.after(spot);
    this.select(next ?? this.conversation.at(spot.message, spot.start), !this.pointing);
    if (next) return;
    const { open } = this.conversation.tally();
    toast(
      open
        ? `That was the last one. ${open} still open: press → to go there.`
        : "All done. You can submit now.",
    );
  }

  /** @param {"undoable" | "redoable"} stack */
  async revert(stack) {
    const [verb, done] = stack === "undoable" ? ["undo", "Undid"] : ["redo", "Redid"];
    if (!this.draft.history[stack].length && !this.sync.historyLoaded && !(await this.sync.catchUp())) {
      return toast(
        `Earlier edits are on the server, which cannot be reached, so there is nothing to ${verb} yet.`,
      );
    }
    const step = this.draft.revert(stack);
    if (!step) return toast(`There is nothing to ${verb}.`);
    if (!Array.isArray(step.before)) return toast(`${done} a change to the ${step.target}.`);
    const message = Number(step.target);
    const segments = this.draft.segments(message);
    say(`${done} a change.`);
    const [first] = edits.difference(step.before, segments);
    // Where a boundary came, went or moved, the change begins in the segment before it.
    const boundary = step.before[first]?.start !== segments[first]?.start;
    this.select(
      this.conversation.spot(message, Math.max(0, Math.min(first - Number(boundary), segments.length - 1))),
    );
  }
}
