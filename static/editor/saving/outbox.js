/** @import {Chain, Owner, Receipt, UnsentEdit} from "../types.js" */
import { request } from "./api.js";
import { discard, keyOf, store } from "./storage.js";

const MOST_EDITS = 500;
const MOST_BYTES = 500_000;

/** One coding's unsent edits, mirrored in browser storage until the server has acknowledged them. */
export class Outbox {
  /** @type {Chain[]} */
  chains = [];
  /** The revisions of the text that receipts have named, and that saved edits were made on. @type {Set<number>} */
  revisions = new Set();
  /** The key under which each chain was last stored. @type {WeakMap<Chain, string>} */
  #keys = new WeakMap();
  /** @type {WeakSet<UnsentEdit>} */
  #posted = new WeakSet();

  /** @param {Owner} owner @param {Chain[]} chains Those found in storage. */
  constructor(owner, chains) {
    this.owner = owner;
    for (const chain of chains) {
      this.chains.push(chain);
      this.#keys.set(chain, keyOf(chain));
    }
  }

  get size() {
    return this.chains.reduce((sum, chain) => sum + chain.edits.length, 0);
  }

  /** Whether closing the tab now would lose nothing. */
  get durable() {
    return this.chains.every((chain) => this.#keys.get(chain) === keyOf(chain));
  }

  get conflicted() {
    return this.chains.filter((chain) => chain.conflict);
  }

  get ready() {
    return this.chains.some((chain) => !chain.conflict);
  }

  /** The chain that ends with an edit. @param {string | null} id */
  endingWith(id) {
    return this.chains.find((chain) => chain.edits.at(-1)?.id === id);
  }

  /** @param {UnsentEdit} edit */
  add(edit) {
    let chain = this.endingWith(edit.after);
    if (!chain) this.chains.push((chain = { target: edit.target, edits: [] }));
    chain.edits.push(edit);
    this.#store(chain);
  }

  /** Swap an edit for another, unless it may have reached the server. @param {UnsentEdit} old @param {UnsentEdit} edit */
  replace(old, edit) {
    const chain = this.endingWith(old.id);
    if (!chain || this.#posted.has(old)) return false;
    chain.edits[chain.edits.length - 1] = edit;
    this.#store(chain);
    return true;
  }

  /** @param {Chain} chain */
  drop(chain) {
    this.chains = this.chains.filter((other) => other !== chain);
    const key = this.#keys.get(chain);
    if (key) discard(key);
  }

  /** @param {Chain} chain */
  #store(chain) {
    if (!store(this.owner, chain)) return;
    const [old, key] = [this.#keys.get(chain), keyOf(chain)];
    if (old && old !== key) discard(old);
    this.#keys.set(chain, key);
  }

  /**
   * Send the oldest edits. A chain that meets a conflict is marked with it, and waits.
   * @returns {Promise<{chain: Chain, reason: string}[]>} The chains that the server refused.
   */
  async send() {
    // One chain a target, because the receipt names conflicts by target.
    const chains = new Map(
      this.chains
        .filter((chain) => !chain.conflict)
        .reverse()
        .map((chain) => [chain.target, chain]),
    );
    const edits = [];
    let bytes = 0;
    for (const edit of [...chains.values()].flatMap((chain) => chain.edits).sort((a, b) => a.made - b.made)) {
      if (edits.length === MOST_EDITS || bytes > MOST_BYTES) break;
      const { id, target, value, after, reverts, revision } = edit;
      edits.push({ id, target, value, after, reverts, revision });
      bytes += JSON.stringify(value).length;
      this.#posted.add(edit);
    }
    /** @type {Receipt} */
    const receipt = await request(this.owner.url, { key: this.owner.coding, edits });
    const saved = new Set(receipt.saved);
    this.revisions.add(receipt.revision);
    for (const edit of edits) if (saved.has(edit.id)) this.revisions.add(edit.revision);
    const refusals = [];
    for (const chain of chains.values()) {
      const left = chain.edits.filter((edit) => !saved.has(edit.id));
      if (!left.length) this.drop(chain);
      else if (left.length < chain.edits.length) this.#store(Object.assign(chain, { edits: left }));
      chain.conflict = receipt.conflicts.find(({ target }) => target === chain.target);
      const refusal = receipt.refused.find(({ id }) => id === left[0]?.id);
      if (refusal) refusals.push({ chain, reason: refusal.reason });
    }
    return refusals;
  }
}
