// Everything that a key or a button can do. The ? sheet is drawn from this table.
// Letters and the digits 4 to 0 are left free for codes.
/** @import {Editor} from "./editor.js" */
/** @import {Spot} from "./types.js" */
/**
 * @typedef {object} Command
 * @property {string} group
 * @property {string} label
 * @property {string[]} keys
 * @property {(editor: Editor, spot: Spot) => unknown} run
 * @property {boolean} [writes] Not for a coding that is only being read.
 * @property {boolean} [codes] It gives a code. While a split is being placed, that goes to the first half.
 * @property {boolean} [cuts] Not where the boundaries were fixed in a first pass.
 * @property {boolean} [repeats] Holding the key repeats it. Holding Enter must not accept a page unread.
 */
import { merge, nudge } from "./boundaries.js";
import { recode, update } from "./model/edits.js";
import { likeliestCodes } from "./model/suggestions.js";
import { pickReply, placeSplit } from "./modes.js";
import { openFind } from "./tools/find.js";
import { openHelp } from "./tools/help.js";
import { openMemo, openNote } from "./tools/notes.js";
import { openPalette } from "./tools/palette.js";
import { player } from "./tools/player.js";
import { acceptScreenful } from "./tools/screenful.js";
import { setAside } from "./tools/skips.js";
import { openSubmit } from "./tools/submit.js";
import { say, toast } from "./view/voice.js";

/** @param {string} group @param {Pick<Command, "writes" | "codes" | "cuts" | "repeats">} traits */
const family =
  (group, traits) =>
  /** @param {string} label @param {string[]} keys @param {Command["run"]} run @param {typeof traits} [own] @returns {Command} */
  (label, keys, run, own) => ({ group, label, keys, run, ...traits, ...own });

const coding = family("Code", { writes: true });
const giving = family("Code", { writes: true, codes: true });
const cutting = family("Boundaries", { writes: true, cuts: true });
const moving = family("Move", { repeats: true });
const noting = family("Notes", { writes: true });
const playing = family("Recording", {});
const session = family("Session", {});

/** @param {number} rank @returns {Command["run"]} */
const likeliest = (rank) => (editor, spot) => {
  if (editor.difference) return editor.takeSide(editor.difference, rank);
  const choice = likeliestCodes(editor.conversation, spot)[rank];
  if (choice) editor.recode(spot, choice.code);
};

/** Move a segment's end, or its start if it closes its turn. @param {1 | -1} direction @returns {Command["run"]} */
const nudgeNearest = (direction) => (editor, spot) => {
  const { conversation } = editor;
  const hasNext = conversation
    .passage(spot.message)
    .touchesPrevious(conversation.segments(spot.message), spot.index + 1);
  nudge(editor, spot, hasNext ? 1 : 0, direction);
};

/** Go round the session to a doubtful or uncoded segment, or failing that an unreviewed one. @param {1 | -1} direction @returns {Command["run"]} */
const nextInNeed = (direction) => (editor, spot) => {
  const { conversation } = editor;
  for (const test of conversation.stops) {
    const found = conversation.seek(spot, direction, test) ?? conversation.seek(null, direction, test);
    if (found) return editor.select(found);
  }
  return toast(editor.comparison ? "The codings do not differ." : "Every segment has been reviewed.");
};

/** @type {Record<string, Command>} */
export const COMMANDS = {
  accept: coding("Accept, and move on", ["Enter"], (editor, spot) => editor.accept(spot)),
  acceptScreenful: coding("Accept all on the screen, and scroll on", ["Shift+Enter"], acceptScreenful),
  first: giving("Likeliest code, or first side", ["1"], likeliest(0)),
  second: giving("Second likeliest, or second side", ["2"], likeliest(1)),
  third: giving("Third likeliest, or third side", ["3"], likeliest(2)),
  palette: giving("Find any code by name", ["Space"], (editor, spot) => openPalette(editor, spot)),
  uncode: coding("Remove the code", ["Shift+X"], (editor, spot) => {
    if (editor.apply(spot, (segments, index) => recode(segments, index, null))) say("Code removed.");
  }),
  undo: coding("Undo", ["Mod+Z"], (editor) => editor.revert("undoable"), { repeats: true }),
  redo: coding("Redo", ["Mod+Shift+Z", "Mod+Y"], (editor) => editor.revert("redoable"), { repeats: true }),

  split: cutting("Split, at the likeliest place first", ["/"], placeSplit),
  mergeUp: cutting("Merge with the segment above", ["Backspace"], (editor, spot) => merge(editor, spot, 0)),
  mergeDown: cutting("Merge with the segment below", ["Delete", "Shift+Backspace"], (editor, spot) =>
    merge(editor, spot, 1),
  ),
  earlier: cutting("Move the boundary a word earlier", [","], nudgeNearest(-1), { repeats: true }),
  later: cutting("Move the boundary a word later", ["."], nudgeNearest(1), { repeats: true }),
  startEarlier: cutting(
    "Start a word earlier",
    ["Shift+ArrowLeft"],
    (editor, spot) => nudge(editor, spot, 0, -1),
    { repeats: true },
  ),
  startLater: cutting(
    "Start a word later",
    ["Shift+ArrowRight"],
    (editor, spot) => nudge(editor, spot, 0, 1),
    { repeats: true },
  ),
  setAside: cutting("Set aside as quoted text or signature", ["Shift+Q"], setAside),

  next: moving("Next segment", ["ArrowDown"], (editor, spot) =>
    editor.select(editor.conversation.seek(spot, 1) ?? spot),
  ),
  previous: moving("Previous segment", ["ArrowUp"], (editor, spot) =>
    editor.select(editor.conversation.seek(spot, -1) ?? spot),
  ),
  nextInNeed: moving("Next doubtful, uncoded or differing", ["ArrowRight"], nextInNeed(1)),
  previousInNeed: moving("Previous one of those", ["ArrowLeft"], nextInNeed(-1)),
  top: moving("First segment", ["Home"], (editor) => editor.select(editor.conversation.seek(null, 1))),
  bottom: moving("Last segment", ["End"], (editor) => editor.select(editor.conversation.seek(null, -1))),
  find: moving("Find in this session", ["Mod+F"], (editor) => openFind(editor)),

  note: noting("Write a note", ["Shift+N"], (editor, spot) => openNote(editor, spot)),
  flag: noting("Flag for discussion", ["Shift+F"], (editor, spot) => {
    editor.apply(spot, (segments, index) => update(segments, index, { flag: !spot.segment.flag }));
    say(spot.segment.flag ? "Flag removed." : "Flagged.");
  }),
  reply: noting("Link to what it replies to", ["Shift+R"], pickReply),
  memo: noting("Session memo and ratings", ["Shift+M"], (editor) => openMemo(editor), {
    writes: false,
  }),

  play: playing("Play or pause this turn", ["'"], (editor, spot) => player(editor)?.toggle(spot, true)),
  playOn: playing("Play on from here", ["Shift+P"], (editor, spot) => player(editor)?.toggle(spot, false)),
  slower: playing("Slower", ["["], (editor) => player(editor)?.changeSpeed(-1)),
  faster: playing("Faster", ["]"], (editor) => player(editor)?.changeSpeed(1)),

  submit: session(
    "Submit",
    ["Mod+Enter"],
    (editor) => editor.doc.editable && !editor.doc.locked_because && openSubmit(editor),
  ),
  help: session("Show these keys", ["?"], (editor) => openHelp(editor, COMMANDS)),
};
