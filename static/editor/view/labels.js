// The small pieces that name things: codes, states, times and dates.
/** @import {Code, Spot} from "../types.js" */
/** @import {Conversation} from "../model/conversation.js" */
import { codeName } from "../model/codebook.js";
import { DOUBTFUL_BELOW } from "../model/conversation.js";
import { el } from "./dom.js";

/** @type {Record<string, string>} */
const WITHOUT_CODE = {
  uncoded: "No code",
  free: "No code",
  disputed: "To settle",
  proposed: "To check",
  confirmed: "Checked",
  changed: "Changed",
};
/** @type {Record<string, string>} */
const EXPLAINED = {
  doubtful: `. The model gives it under ${DOUBTFUL_BELOW * 10} chances in 10 of being right, or proposed it for other boundaries.`,
};
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** @param {HTMLElement} element @param {Code | undefined} code */
export function tint(element, code) {
  element.style.setProperty("--code", code?.colour || null);
  return element;
}

/** A code's colour and name. @param {Code} code */
export function codeLabel(code) {
  return tint(el("span", "code-label", el("bdi", "", codeName(code))), code);
}

/** A segment's code, marked with how far it has got. @param {Code | undefined} code @param {string} state */
export function tag(code, state) {
  const name = code ? codeName(code) : WITHOUT_CODE[state];
  const element = el("span", `tag ${state}`, el("bdi", "", name));
  element.title = code ? `${name} (${code.code}): ${state}${EXPLAINED[state] ?? ""}` : name;
  return element;
}

/** What a screen reader says for a segment. @param {Conversation} conversation @param {Spot} spot */
export function describe(conversation, spot) {
  const { segment, message } = spot;
  const code = conversation.codebook.get(segment.code);
  const state = conversation.state(message, segment);
  const answered = segment.reply && conversation.at(...segment.reply);
  return [
    `${conversation.messages[message].speaker}: ${conversation.text(spot, 2000)}`,
    code ? `${codeName(code)}, ${state}.` : state !== "free" && `${WITHOUT_CODE[state]}.`,
    segment.flag && "Flagged.",
    segment.note && `Note: ${segment.note}`,
    answered && `Replies to ${quote(conversation, answered)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Conversation} conversation @param {Spot} spot */
export function quote(conversation, spot) {
  return `${conversation.messages[spot.message].speaker}: “${conversation.text(spot, 90)}”`;
}

/** @param {number} seconds */
export function clock(seconds) {
  return new Date(seconds * 1000)
    .toISOString()
    .slice(11, 19)
    .replace(/^00:0?|^0/, "");
}

/** An ISO date as its sender saw it, in their own time zone. @param {string} sent */
export function sentAt(sent) {
  const [, year, month, day, time] = /^(\d{4})-(\d\d)-(\d\d)(?:.(\d\d:\d\d))?/.exec(sent) ?? [];
  return year ? `${Number(day)} ${MONTHS[Number(month) - 1]} ${year}${time ? `, ${time}` : ""}` : sent;
}
