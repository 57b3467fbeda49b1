// Pure edits of one message's segments. Each returns the same list when it has nothing to change.
/** @import {Segment, Value} from "../types.js" */
/** @import {Passage} from "./passage.js" */

/** A segment with changes made, and without empty extras. @param {Segment} segment @param {Partial<Segment>} changes */
function amended(segment, changes) {
  const { note, flag, reply, ...rest } = { ...segment, ...changes };
  return { ...rest, ...(note && { note }), ...(flag && { flag }), ...(reply && { reply }) };
}

/** @param {Segment} a @param {Segment} b */
export function sameSegment(a, b) {
  return (
    a === b ||
    (a.start === b.start &&
      a.code === b.code &&
      a.origin === b.origin &&
      (a.note || "") === (b.note || "") &&
      !a.flag === !b.flag &&
      a.reply?.[0] === b.reply?.[0] &&
      a.reply?.[1] === b.reply?.[1])
  );
}

/** @param {Value} a @param {Value} b */
export function sameValue(a, b) {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((s, i) => sameSegment(s, b[i]));
  // Scale ids are integers, which objects always list in the same order.
  return JSON.stringify(a) === JSON.stringify(b);
}

/**
 * The one splice that turns a list into another.
 * @param {Segment[]} before @param {Segment[]} after
 * @returns {[number, number, Segment[]]} Where, how many to remove, and what to insert.
 */
export function difference(before, after) {
  const shared = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shared && sameSegment(before[head], after[head])) head++;
  while (
    head + tail < shared &&
    sameSegment(before[before.length - 1 - tail], after[after.length - 1 - tail])
  )
    tail++;
  return [head, before.length - head - tail, after.slice(head, after.length - tail)];
}

/** @param {Segment[]} segments @param {number} index @param {Partial<Segment>} changes */
export function update(segments, index, changes) {
  const segment = amended(segments[index], changes);
  return sameSegment(segment, segments[index]) ? segments : segments.with(index, segment);
}

/** @param {Segment[]} segments @param {number} index @param {boolean} [reshaped] Its boundaries are the coder's. */
export function accept(segments, index, reshaped = false) {
  if (segments[index].origin !== "proposed") return segments;
  return update(segments, index, { origin: reshaped ? "changed" : "confirmed" });
}

/** @param {Segment[]} segments @param {number} index @param {number | null} code @param {boolean} [reshaped] */
export function recode(segments, index, code, reshaped = false) {
  return segments[index].code === code
    ? accept(segments, index, reshaped)
    : update(segments, index, { code, origin: "changed" });
}

/**
 * The second half is left to review, so that it cannot pass under a code meant for the first.
 * @param {Passage} passage @param {Segment[]} segments @param {number} index @param {number} position
 * @param {boolean} [suggest] Propose that code for it, in place of none.
 */
export function split(passage, segments, index, position, suggest = false) {
  const inside = position > segments[index].start && position < passage.end(segments, index);
  if (!inside || passage.trimBack(position + 1) <= position) return segments;
  const first = amended(segments[index], { origin: "changed" });
  const code = suggest ? first.code : null;
  const origin = code === null ? "changed" : "proposed";
  return segments.toSpliced(index, 1, first, { start: position, code, origin });
}

/**
 * Join a segment to the one before it, keeping the notes and flags of both.
 * A code that was reviewed outweighs one that was not, and then the longer segment's code wins.
 * @param {Passage} passage @param {Segment[]} segments @param {number} index
 * @param {number} message The index of the message, to which a reply may point.
 */
export function merge(passage, segments, index, message) {
  if (!passage.touchesPrevious(segments, index)) return segments;
  const [first, second] = [segments[index - 1], segments[index]];
  const trust = (/** @type {Segment} */ { code, origin }) =>
    code === null ? 0 : origin === "proposed" ? 1 : 2;
  const longer =
    passage.end(segments, index) - second.start - (passage.end(segments, index - 1) - first.start);
  const joined = amended(first, {
    code: (trust(second) - trust(first) || longer) > 0 ? second.code : first.code,
    origin: "changed",
    note: [first.note, second.note].filter(Boolean).join("\n"),
    flag: first.flag || second.flag,
    reply: first.reply ?? (repliesFrom(second, message, first.start) ? undefined : second.reply),
  });
  return segments.toSpliced(index - 1, 2, joined);
}

/** Whether a segment's reply points at or after a position. @param {Segment} segment @param {number} message @param {number} position */
function repliesFrom({ reply }, message, position) {
  return reply?.[0] === message && reply[1] >= position;
}

/**
 * The words at which a segment could start instead, leaving it and the one before it some text.
 * @param {Passage} passage @param {Segment[]} segments @param {number} index
 */
export function possibleStarts(passage, segments, index) {
  if (!passage.touchesPrevious(segments, index)) return [];
  return passage.wordsBetween(segments[index - 1].start, passage.end(segments, index));
}

/**
 * Move a segment's start. A neighbour that is still a proposal stays one: its code has not been looked at.
 * @param {Passage} passage @param {Segment[]} segments @param {number} index @param {number} start
 * @param {number} message
 * @param {number} reviewed The index of the segment that the coder is working on: `index`, or the one before.
 */
export function moveStart(passage, segments, index, start, message, reviewed) {
  if (start === segments[index]?.start || !possibleStarts(passage, segments, index).includes(start))
    return segments;
  /** @type {Segment["reply"]} */
  const reply = repliesFrom(segments[index], message, start)
    ? [message, segments[index - 1].start]
    : segments[index].reply;
  let moved = update(segments, index, { start, reply });
  for (const side of [index - 1, index]) {
    if (side === reviewed || moved[side].origin === "confirmed")
      moved = update(moved, side, { origin: "changed" });
  }
  return moved;
}
