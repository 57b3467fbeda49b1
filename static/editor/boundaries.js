// What the coder does to boundaries: split, merge and move.
/** @import {Editor} from "./editor.js" */
/** @import {Spot} from "./types.js" */
import * as edits from "./model/edits.js";
import { say, toast } from "./view/voice.js";

/** @param {Editor} editor */
const unit = ({ conversation }) => (conversation.isEmail ? "email" : "turn");

/** @param {Editor} editor @param {Spot} spot @param {number} position */
export function split(editor, spot, position) {
  const { conversation } = editor;
  const passage = conversation.passage(spot.message);
  const suggest = conversation.hasProposedCodes(spot.message);
  editor.sheet.hideCaret();
  if (editor.apply(spot, (segments, index) => edits.split(passage, segments, index, position, suggest)))
    say("Split.");
  editor.select(conversation.at(spot.message, spot.start), false);
}

/** Join a segment to the one before it (0) or after it (1). @param {Editor} editor @param {Spot} spot @param {0 | 1} side */
export function merge(editor, spot, side) {
  const passage = editor.conversation.passage(spot.message);
  if (!editor.apply(spot, (segments, index) => edits.merge(passage, segments, index + side, spot.message))) {
    return toast(
      `There is no segment just ${side ? "after" : "before"} this one in the same ${unit(editor)}.`,
    );
  }
  say("Merged.");
  editor.select(editor.spot, !editor.pointing);
}

/** Move a segment's start. @param {Editor} editor @param {Spot} spot @param {number} start @param {number} selected The index to select. */
export function moveStart(editor, spot, start, selected) {
  const passage = editor.conversation.passage(spot.message);
  editor.apply(spot, (segments, index) =>
    edits.moveStart(passage, segments, index, start, spot.message, selected),
  );
  editor.select(editor.conversation.spot(spot.message, selected), false);
}

/** Move a segment's start (0) or end (1) by a word. @param {Editor} editor @param {Spot} spot @param {0 | 1} side @param {1 | -1} direction */
export function nudge(editor, { message, index }, side, direction) {
  const { conversation } = editor;
  const passage = conversation.passage(message);
  const segments = conversation.segments(message);
  if (!passage.touchesPrevious(segments, index + side)) {
    return toast(`This boundary is the edge of the ${unit(editor)}'s text, so it cannot move.`);
  }
  const spot = conversation.spot(message, index + side);
  const words = edits.possibleStarts(passage, segments, spot.index);
  const word = direction > 0 ? words.find((at) => at > spot.start) : words.findLast((at) => at < spot.start);
  if (word === undefined) toast("Each segment needs a word. To remove the boundary, merge the two.");
  else moveStart(editor, spot, word, index);
}
