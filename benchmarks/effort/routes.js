// Finds the fewest keys that turn a proposal into a gold coding, working from top to bottom.
// It reads {doc, gold, way} as JSON, and writes a list of {key, corrects}.
/** @import {CodingDocument, Segment, Spot} from "../../static/editor/types.js" */
/** @typedef {Pick<Segment, "start" | "code">} Mark */
/** @typedef {{message: number, index: number, segments: Segment[]}} Place All before it is right, and all later messages are as proposed. */
/** @typedef {{keys: string[], corrects: boolean, to: Place | null}} Step */
/** @typedef {{length: number, step?: Step}} Route */
import { readFileSync } from "node:fs";

import { Conversation } from "../../static/editor/model/conversation.js";
import * as edits from "../../static/editor/model/edits.js";
import { likeliestCodes, likeliestSplits } from "../../static/editor/model/suggestions.js";

/** @type {{doc: CodingDocument, gold: Mark[][], way: "confirming" | "jumping"}} */
const { doc, gold, way } = JSON.parse(readFileSync(0, "utf8"));

/** @type {Place} */
let here;
const conversation = new Conversation(doc, (message) =>
  message === here.message
    ? here.segments
    : /** @type {Segment[]} */ ((message < here.message ? gold : doc.segments)[message]),
);

/** @param {string} key @param {number} count @returns {string[]} */
const times = (key, count) => Array(count).fill(key);
/** @param {string[][]} routes */
const shortest = (routes) => routes.reduce((a, b) => (b.length < a.length ? b : a));

/** @param {Spot} spot */
function isRight({ message, index, segment }) {
  const [mark, next] = gold[message].slice(gold[message].findIndex(({ start }) => start >= segment.start));
  const sameEnd = next?.start === conversation.segments(message)[index + 1]?.start;
  return mark?.start === segment.start && mark.code === segment.code && sameEnd;
}

/** @param {Spot | null} spot @returns {Place | null} */
const placeOf = (spot) =>
  spot && { message: spot.message, index: spot.index, segments: conversation.segments(spot.message) };

/** The arrows or marks that go word by word from one position to another.
 * @param {number} message @param {number} from @param {number} to @param {[string, string]} keys Back, and on. */
function byWords(message, from, to, [back, on]) {
  const between = conversation.passage(message).wordsBetween(Math.min(from, to), Math.max(from, to));
  return times(to < from ? back : on, from === to ? 0 : between.length + 1);
}

/** Its digit, its own key, or the palette with the first letters of its name or short form.
 * @param {Spot} spot @param {number | null} id */
function keysToCode(spot, id) {
  const { codebook } = conversation;
  const { role } = conversation.messages[spot.message];
  const rank = likeliestCodes(conversation, spot).findIndex(({ code }) => code.id === id);
  const code = codebook.get(id);
  if (!code) throw new Error("The gold coding has a segment without a code.");
  if (rank >= 0 || code.key) return [rank >= 0 ? String(rank + 1) : code.key];
  const typed = [code.name.toLowerCase(), code.code].flatMap((name) =>
    Array.from(/^[a-z0-9]*/.exec(name)?.[0] ?? "", (_, last) => name.slice(0, last + 1)),
  );
  const found = typed.map((query) => [
    ...query,
    ...times("ArrowDown", codebook.search(query, role).indexOf(code)),
  ]);
  return ["Space", ...shortest(found), "Enter"];
}

/** @param {Spot} spot @param {number} position */
function keysToPlaceSplit(spot, position) {
  const offered = likeliestSplits(conversation, spot).map((likely, rank) => [
    ...times("/", rank + 1),
    ...byWords(spot.message, likely, position, ["ArrowLeft", "ArrowRight"]),
  ]);
  return shortest(offered);
}

/** Each way of bringing the selected segment's end nearer to where it belongs. @param {Spot} spot @returns {Step[]} */
function mendings(spot) {
  const { message, index } = spot;
  const { segments } = here;
  const passage = conversation.passage(message);
  const [end, wanted] = [segments, gold[message]].map((marks) => marks[index + 1]?.start ?? Infinity);
  /** @type {[string[], Segment[]][]} */
  const ways = end < wanted ? [[["Delete"], edits.merge(passage, segments, index + 1, message)]] : [];
  if (edits.possibleStarts(passage, segments, index + 1).includes(wanted)) {
    const moved = edits.moveStart(passage, segments, index + 1, wanted, message, index);
    ways.push([byWords(message, end, wanted, [",", "."]), moved]);
  }
  const steps = ways.map(([keys, after]) => ({
    keys,
    corrects: true,
    to: { message, index, segments: after },
  }));
  if (end < wanted) return steps;
  const placing = keysToPlaceSplit(spot, wanted);
  here = {
    message,
    index,
    segments: edits.split(passage, segments, index, wanted, conversation.hasProposedCodes(message)),
  };
  const first = conversation.spot(message, index);
  const second = { ...here, index: index + 1 };
  // Either the first half's code makes the split, or Enter does and a second Enter moves on.
  const endings = [keysToCode(first, gold[message][index].code)];
  if (first.segment.code === gold[message][index].code) endings.push(["Enter", "Enter"]);
  second.segments = edits.recode(here.segments, index, gold[message][index].code);
  return [...steps, { keys: [...placing, ...shortest(endings)], corrects: true, to: second }];
}

/** Ways on from a segment that is right. Leaving one that was just mended counts as part of mending it.
 * @param {Spot} spot @returns {Step[]} */
function departures(spot) {
  const corrects = spot.segment.origin !== "proposed";
  const onward = { keys: ["Enter"], corrects, to: placeOf(conversation.after(spot)) };
  if (way === "confirming") return [onward];
  const doubtful = conversation.seek(spot, 1, conversation.stops[0]);
  let passesDoubtful = false;
  let wrong = conversation.after(spot);
  for (; wrong && isRight(wrong); wrong = conversation.after(wrong)) {
    passesDoubtful ||= wrong.segment === doubtful?.segment;
  }
  if (!wrong) return [{ keys: [], corrects, to: null }];
  const jump = { keys: ["ArrowRight"], corrects, to: placeOf(doubtful) };
  return passesDoubtful || wrong.segment === doubtful?.segment ? [onward, jump] : [onward];
}

/** @param {Place} place @returns {Step[]} */
function stepsFrom(place) {
  here = place;
  const { message, index, segments } = place;
  const spot = conversation.spot(message, index);
  if (segments[index + 1]?.start !== gold[message][index + 1]?.start) return mendings(spot);
  const { code } = gold[message][index];
  if (spot.segment.code === code) return departures(spot);
  const keys = keysToCode(spot, code);
  here = { message, index, segments: edits.recode(segments, index, code) };
  return [{ keys, corrects: true, to: placeOf(conversation.after(spot)) }];
}

/** @type {Map<string, Route>} */
const known = new Map();

/** @param {Place | null} place @returns {Route} */
function best(place) {
  if (!place) return { length: 0 };
  const name = JSON.stringify([place.message, place.segments.slice(place.index)]);
  const route =
    known.get(name) ??
    stepsFrom(place)
      .map((step) => ({ step, length: step.keys.length + best(step.to).length }))
      .reduce((a, b) => (b.length < a.length ? b : a));
  known.set(name, route);
  return route;
}

here = { message: 0, index: 0, segments: doc.segments[0] };
const presses = [];
for (let { step } = best(placeOf(conversation.firstOpen())); step; { step } = best(step.to)) {
  for (const key of step.keys) presses.push({ key, corrects: step.corrects });
}
console.log(JSON.stringify(presses));
