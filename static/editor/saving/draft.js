/** @import {Chain, CodingDocument, Log, Segment, UnsentEdit, Value} from "../types.js" */
import { sameValue } from "../model/edits.js";
import { History } from "../model/history.js";
import { Outbox } from "./outbox.js";
import { stored } from "./storage.js";

// Edits made by one action share the start of their ids, so the server's log keeps them together for undo.
const ACTION_LENGTH = 18;

/** @param {string} id */
const actionOf = (id) => id.slice(0, ACTION_LENGTH);

/** A random UUID. `crypto.randomUUID` is missing on hosts without HTTPS. @param {string} [action] */
function uuid(action = "") {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return action + hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-").slice(action.length);
}

/** Each target's value in a document. @param {CodingDocument} doc @returns {Record<string, Value>} */
export function valuesOf(doc) {
  return { ...Object.fromEntries(doc.segments.entries()), memo: doc.memo, ratings: doc.ratings };
}

/** @param {Chain} chain */
function latestValue({ edits }) {
  return edits[edits.length - 1].value;
}

/** The coder's work as this page has it: the saved values with the unsent edits on top. */
export class Draft {
  history = new History();
  /** Whether any value has been replaced by one saved from elsewhere. */
  tookOthers = false;
  /** Called with each target whose value has changed. @type {(target: string) => void} */
  onChange = () => {};
  /** Called with each edit made here. @type {(typing: boolean) => void} */
  onEdit = () => {};
  /** The latest edit, while further typing can still replace it. @type {UnsentEdit | null} */
  #typed = null;
  /** Edits that typing replaced. Another tab may have found one in storage and sent it. @type {Set<string | null>} */
  #replaced = new Set();
  #clock = 0;
  #merged;

  /** @param {CodingDocument} doc @param {string} page The editor's address. */
  constructor(doc, page) {
    this.values = valuesOf(doc);
    this.heads = { ...doc.heads };
    this.revision = doc.revision;
    this.#merged = doc.merged;
    const found = doc.editable ? stored(doc.user).filter(({ owner }) => owner.coding === doc.key) : [];
    const chains = found.map(({ chain }) => chain);
    this.outbox = new Outbox({ user: doc.user, coding: doc.key, url: doc.urls.edits, page }, chains);
    // Edits that do not follow from what was saved stay out of sight until the server has ruled on them.
    for (const edit of chains.flatMap((chain) => chain.edits).sort((a, b) => a.made - b.made)) {
      edit.value = this.#withCurrentCodes(edit.value);
      this.#clock = edit.made;
      if (!this.#isStale(edit) && edit.after === this.#head(edit.target)) {
        this.history.record(edit, this.values[edit.target]);
        this.#set(edit.target, edit.id, edit.value);
      }
    }
  }

  /** @param {number} message */
  segments = (message) => /** @type {Segment[]} */ (this.values[message]);

  /** @param {string} target @param {Value} value */
  change(target, value) {
    if (value !== this.values[target]) this.changeTogether([[target, value]]);
  }

  /** Make edits that one undo takes back. @param {Iterable<[target: string, value: Value, reverts?: string]>} changes */
  changeTogether(changes) {
    const action = actionOf(uuid());
    for (const [target, value, reverts] of changes)
      this.#add({ ...this.#edit(target, value, this.#head(target), action), reverts }, false);
  }

  /** Like `change`, but a burst of typing makes one edit. @param {string} target @param {Value} value */
  type(target, value) {
    const old = this.#typed?.target === target ? this.#typed : null;
    const edit = this.#edit(target, value, old?.after ?? null);
    if (old && this.outbox.replace(old, edit)) {
      this.#replaced.add(old.id);
      this.history.renameLatest(edit.id);
      this.#set(target, edit.id, value);
      this.onEdit(true);
    } else {
      edit.after = this.#head(target);
      this.#add(edit, true);
    }
    this.#typed = edit;
  }

  endTyping() {
    this.#typed = null;
  }

  /** Undo or redo one action, and say where it began. @param {"undoable" | "redoable"} stack */
  revert(stack) {
    const all = this.history[stack];
    if (!all.length) return null;
    const action = actionOf(all[all.length - 1].id);
    const steps = all.slice(all.findLastIndex(({ id }) => actionOf(id) !== action) + 1);
    const { target } = steps[0];
    const before = this.values[target];
    this.changeTogether(
      steps.toReversed().map((step) => [step.target, this.#withCurrentCodes(step.before), step.id]),
    );
    return { target, before };
  }

  /** Settle the conflicts that leave the coder nothing to choose between. */
  resolveHarmless() {
    for (const chain of this.outbox.conflicted) {
      if (!chain.conflict || chain.conflict.reason) continue;
      if (sameValue(chain.conflict.value, latestValue(chain))) this.resolve(chain, false);
      else if (this.#replaced.has(chain.conflict.head)) this.resolve(chain, true);
    }
  }

  /**
   * The next conflict to put to the coder. Those about what the page shows come first. A chain that
   * another tab left is then weighed against the page, since that is what keeping it would replace.
   */
  get choice() {
    const { conflicted } = this.outbox;
    const shown = conflicted.find((chain) => this.#isShown(chain));
    const chain = shown ?? conflicted[0];
    if (!chain?.conflict) return null;
    const theirs = shown ? chain.conflict.value : this.values[chain.target];
    return {
      chain,
      mine: latestValue(chain),
      theirs,
      reason: chain.conflict.reason,
      stale: this.#isStale(chain.edits[chain.edits.length - 1]),
    };
  }

  /** Settle a conflict. @param {Chain} chain @param {boolean} keepMine */
  resolve(chain, keepMine) {
    const { target, conflict } = chain;
    if (conflict && this.#isShown(chain)) this.#take(target, conflict.head, conflict.value);
    const mine = chain.edits[chain.edits.length - 1];
    // The new edit is stored before the old ones go. One in old positions is for the server to place.
    if (keepMine && this.#isStale(mine))
      this.outbox.add({ ...this.#edit(target, mine.value, this.#head(target)), revision: mine.revision });
    else if (keepMine && !sameValue(latestValue(chain), this.values[target]))
      this.change(target, latestValue(chain));
    this.outbox.drop(chain);
  }

  /** Whether an edit's positions are of another revision of the text. @param {UnsentEdit} edit */
  #isStale({ value, revision }) {
    return Array.isArray(value) && revision !== this.revision;
  }

  /** @param {Chain} chain */
  #isShown({ target, edits }) {
    return edits[edits.length - 1].id === this.#head(target);
  }

  /** Note which targets have nothing unsent, and return a function that updates those from a log fetched afterwards. */
  expectLog() {
    const heads = { ...this.heads };
    const busy = new Set(this.outbox.chains.map((chain) => chain.target));
    return (/** @type {Log} */ log) => {
      const latest = new Map(log.edits.map((edit) => [edit.target, edit]));
      for (const [target, { id, value }] of latest) {
        const untouched = !busy.has(target) && heads[target] === this.heads[target];
        if (untouched && id !== heads[target]) this.#take(target, id, this.#withCurrentCodes(value));
      }
      this.history.rebuild(log);
    };
  }

  /** @param {string} target @returns {string | null} */
  #head(target) {
    return this.heads[target] ?? null;
  }

  /** @param {string} target @param {Value} value @param {string | null} after @param {string} [action] @returns {UnsentEdit} */
  #edit(target, value, after, action) {
    this.#clock = Math.max(Date.now(), this.#clock + 1);
    return { id: uuid(action), target, value, after, made: this.#clock, revision: this.revision };
  }

  /** @param {UnsentEdit} edit @param {boolean} typing */
  #add(edit, typing) {
    this.endTyping();
    this.outbox.add(edit);
    this.history.record(edit, this.values[edit.target]);
    this.#set(edit.target, edit.id, edit.value);
    this.onEdit(typing);
  }

  /** Take a value that was saved from elsewhere. @param {string} target @param {string | null} head @param {Value} value */
  #take(target, head, value) {
    this.endTyping();
    this.tookOthers = true;
    this.history.forget(target);
    this.#set(target, head, value);
  }

  /** @param {string} target @param {string | null} head @param {Value} value */
  #set(target, head, value) {
    if (head) this.heads[target] = head;
    else delete this.heads[target];
    this.values[target] = value;
    this.onChange(target);
  }

  /** Old edits may name a code that has since been merged into another. @param {Value} value */
  #withCurrentCodes(value) {
    if (!Array.isArray(value)) return value;
    return value.map((segment) => {
      const code = segment.code === null ? undefined : this.#merged[segment.code];
      return code ? { ...segment, code } : segment;
    });
  }
}
