// The likeliest codes and splits: the model's where it has a view, and plain rules where it has none.
/** @import {Code, Spot} from "../types.js" */
/** @import {Conversation} from "./conversation.js" */

const SHOWN = 3;
const BREAKS = [/(?:[.?!…。？！؟।]["'”’)」]*\s*|\n\s*\n\s*)$/, /(?:[,;:—–、，；：،]\s*|--\s*|\n\s*)$/];
const JOINING_WORD = /^(?:and|but|so|because|or)\b/i;

/**
 * @param {Conversation} conversation @param {Spot} spot @param {number} [count]
 * @returns {{code: Code, probability?: number}[]}
 */
export function likeliestCodes(conversation, spot, count = SHOWN) {
  const { codebook } = conversation;
  const { role } = conversation.messages[spot.message];
  const allowed = codebook.forRole(role);
  // A segment that has been cut or joined borrows the proposed codes, but their chances were about other words.
  const reshaped = conversation.isReshaped(spot.message, spot.segment);
  /** @type {Map<Code, number | undefined>} */
  const chosen = new Map();
  for (const [id, probability] of proposedCodes(conversation, spot)) {
    const code = codebook.get(id);
    if (code && allowed.includes(code)) chosen.set(code, reshaped ? undefined : probability);
  }
  if (chosen.size < Math.min(count, allowed.length)) {
    for (const code of mostUsed(conversation, role)) if (!chosen.has(code)) chosen.set(code, undefined);
  }
  return Array.from(chosen, ([code, probability]) => ({ code, probability })).slice(0, count);
}

/** The model's chances for a segment's words, best first. Each proposed segment counts for its share of them.
 * @param {Conversation} conversation @param {Spot} spot */
function proposedCodes(conversation, { message, start, end }) {
  const starts = conversation.proposedStarts(message);
  /** @type {Map<number, number>} */
  const chances = new Map();
  starts.forEach((from, i) => {
    const share = (Math.min(end, starts[i + 1] ?? end) - Math.max(start, from)) / (end - start);
    if (share <= 0) return;
    for (const [id, chance] of conversation.hints?.[message]?.codes[from] ?? [])
      chances.set(id, (chances.get(id) ?? 0) + share * chance);
  });
  return [...chances].sort((a, b) => b[1] - a[1]);
}

/** No model is certain, so this never rounds to all or nothing. @param {number} probability */
export function percentage(probability) {
  const rounded = Math.round(probability * 100);
  return rounded > 99 ? ">99%" : rounded < 1 ? "<1%" : `${rounded}%`;
}

/** @param {Conversation} conversation @param {string | null | undefined} role */
function mostUsed(conversation, role) {
  /** @type {Map<number | null, number>} */
  const uses = new Map();
  conversation.messages.forEach((other, message) => {
    if (other.role !== role) return;
    for (const { code } of conversation.segments(message)) uses.set(code, (uses.get(code) ?? 0) + 1);
  });
  const allowed = conversation.codebook.forRole(role);
  const headings = new Set(allowed.map((code) => code.parent));
  const score = (/** @type {Code} */ { id }) => uses.get(id) ?? (headings.has(id) ? -1 : 0);
  return allowed.toSorted((a, b) => score(b) - score(a));
}

/** Positions at which to split a segment, best first. @param {Conversation} conversation @param {Spot} spot */
export function likeliestSplits(conversation, { message, start, end }) {
  const passage = conversation.passage(message);
  const words = passage.wordsBetween(start, end);
  const hinted = (conversation.hints?.[message]?.splits ?? []).map(([position]) => position);
  /** @type {number[][]} */
  const ranks = [hinted.filter((position) => position > start && position < end), [], [], []];
  // Nobody steps through more places than this, and one segment can be a whole long email.
  for (const position of words.slice(0, 1000)) {
    const before = passage.slice(Math.max(start, position - 8), position);
    const rank = BREAKS.findIndex((pattern) => pattern.test(before));
    if (rank >= 0) ranks[rank + 1].push(position);
    else if (JOINING_WORD.test(passage.slice(position, position + 8))) ranks[3].push(position);
  }
  const places = [...new Set(ranks.flat())];
  return places.length || !words.length ? places : [words[words.length >> 1]];
}
