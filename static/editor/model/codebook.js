/** @import {Code} from "../types.js" */

/** Lower case without accents, for matching. @param {string} text */
function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @param {Code} code */
export function codeName(code) {
  return code.name || code.code;
}

/** Whether a code's own form is one to show, and not a long identifier. @param {Code} code */
export function hasShortForm({ code }) {
  return code.length <= 8;
}

/** Whether a name is likely to need more room than most. @param {string} name */
export function isLong(name) {
  return name.length > 30;
}

/** @param {Code} code */
export function shortName(code) {
  return hasShortForm(code) ? code.code : codeName(code);
}

export class Codebook {
  /** @type {Map<string, Code[]>} */
  #byRole = new Map();

  /** @param {Code[]} codes In tree order. */
  constructor(codes) {
    this.codes = codes;
    this.byId = new Map(codes.map((code) => [code.id, code]));
  }

  /** @param {number | null} id */
  get(id) {
    return id === null ? undefined : this.byId.get(id);
  }

  /** The codes that a speaker can be given. @param {string | null | undefined} role */
  forRole(role) {
    let codes = this.#byRole.get(role || "");
    if (!codes) {
      codes = this.codes.filter((code) => !code.retired && (!code.role || !role || code.role === role));
      this.#byRole.set(role || "", codes);
    }
    return codes;
  }

  /** A code's parents, outermost first. @param {Code} code @returns {Code[]} */
  ancestors(code) {
    const parent = this.get(code.parent);
    return parent ? [...this.ancestors(parent), parent] : [];
  }

  /** The codes for a role that match a few typed letters, best first. @param {string} query @param {string | null | undefined} role */
  search(query, role) {
    const wanted = fold(query).trim();
    return this.forRole(role)
      .map((code) => ({ code, rank: this.#rank(code, query.trim(), wanted) }))
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank)
      .map(({ code }) => code);
  }

  /** @param {Code} code @param {string} typed @param {string} wanted */
  #rank(code, typed, wanted) {
    const [short, name] = [fold(code.code), fold(code.name)];
    const words = name.split(/[^\p{L}\p{N}]+/u).filter(Boolean);
    const terms = wanted.split(/\s+/);
    const allIn = (/** @type {string} */ text) => terms.every((term) => text.includes(term));
    const context = () => fold(this.ancestors(code).map(codeName).join(" "));
    return [
      () => code.code === typed,
      () => short === wanted || name === wanted,
      () => name.startsWith(wanted),
      () => short.startsWith(wanted),
      () => terms.every((term) => words.some((word) => word.startsWith(term))),
      () =>
        words
          .map((word) => word[0])
          .join("")
          .startsWith(wanted),
      () => allIn(`${short} ${name}`),
      () => allIn(`${short} ${name} ${context()}`),
      () => allIn(`${short} ${name} ${fold(code.definition)}`),
    ].findIndex((matches) => matches());
  }
}
