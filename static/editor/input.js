// Routes keys and button presses to commands.
/** @import {Editor} from "./editor.js" */
/** @import {Code, Difference} from "./types.js" */
import { COMMANDS } from "./commands.js";
import { keyLabel, keyNames } from "./keymap.js";
import { takeBack } from "./tools/skips.js";
import { around, el } from "./view/dom.js";
import { hideToast, toast } from "./view/voice.js";

const BY_KEY = new Map(Object.entries(COMMANDS).flatMap(([id, { keys }]) => keys.map((key) => [key, id])));

/** Say why, if the coding cannot be changed. @param {Editor} editor */
function refuses({ locked, doc }) {
  const submitted = doc.locked_because || "You have submitted this. Choose Revise to change it.";
  if (locked) toast(doc.editable ? submitted : "You can read this coding, but not change it.");
  return locked;
}

/** @param {Editor} editor */
function begin(editor) {
  hideToast();
  editor.setMode(null);
  editor.lastCommand = performance.now();
}

/** @param {Editor} editor @param {string} id */
export function runCommand(editor, id) {
  const command = COMMANDS[id];
  if (command.codes) editor.mode?.beforeCoding?.();
  begin(editor);
  if (command.writes && refuses(editor)) return;
  if (command.cuts && !editor.mayCut) return toast("These boundaries were fixed in the first pass.");
  // A session with no codable text can still be given a memo and submitted.
  const { spot } = editor;
  if (spot || command.run.length < 2) command.run(editor, /** @type {NonNullable<typeof spot>} */ (spot));
}

/** @param {Editor} editor @param {Code} code */
function give(editor, code) {
  editor.mode?.beforeCoding?.();
  begin(editor);
  if (editor.spot && !refuses(editor)) editor.recode(editor.spot, code);
}

/** @param {Editor} editor @param {Difference | undefined} difference @param {number} rank */
function take(editor, difference, rank) {
  begin(editor);
  if (difference && !refuses(editor)) editor.takeSide(difference, rank);
}

/** What a key does now, if anything. @param {Editor} editor @param {string} name @param {boolean} held */
function meaning(editor, name, held) {
  const { mode, spot, conversation } = editor;
  if (mode?.keys[name]) return mode.keys[name];
  if (name === "Escape") return mode ? () => editor.setMode(null) : undefined;
  const id = BY_KEY.get(name);
  if (id) return () => (!held || COMMANDS[id].repeats) && editor.run(id);
  if (!spot) return undefined;
  const rank = Number(name) - 1;
  if (editor.difference?.sides[rank]) return () => held || take(editor, editor.difference, rank);
  const { speaker, role } = conversation.messages[spot.message];
  const code = conversation.codebook.forRole(role).find(({ key }) => key === name);
  if (code) return () => held || give(editor, code);
  const other = conversation.codebook.forRole(null).find(({ key }) => key === name);
  return (
    other &&
    (() =>
      toast(`“${other.name || other.code}” is for the ${other.role}, so it cannot be given to ${speaker}.`))
  );
}

/** @param {Editor} editor */
export function watchInput(editor) {
  document.addEventListener("keydown", (event) => {
    if (
      event.defaultPrevented ||
      around(event, "input, textarea, select, audio, video") ||
      document.querySelector("dialog[open]")
    )
      return;
    const names = keyNames(event);
    if (around(event, "button, a, summary") && ["Enter", "Space"].includes(names[0])) return;
    for (const name of names) {
      const act = meaning(editor, name, event.repeat);
      if (!act) continue;
      event.preventDefault();
      act();
      return;
    }
  });

  document.addEventListener("click", (event) => {
    const button = around(event, "button, summary");
    if (!button || button.closest("dialog, #find")) return;
    // After a click, Enter should accept the segment and not press the button again.
    if (event.detail) editor.focus();
    const { command, key, code, side, difference, skip } = button.dataset;
    const given = editor.conversation.codebook.get(Number(code));
    if (command) editor.run(command);
    else if (key) meaning(editor, key, false)?.();
    else if (side) take(editor, editor.comparison?.differences[Number(difference)], Number(side));
    else if (skip) takeBack(editor, skip);
    else if (given) give(editor, given);
  });

  for (const button of document.querySelectorAll("button[data-command]")) {
    const { keys, label } = COMMANDS[button.getAttribute("data-command") ?? ""];
    button.setAttribute("title", `${label} (${keyLabel(keys[0])})`);
    button.ariaKeyShortcuts = keys[0].replace("Mod", "Control");
    if (button.matches(".line"))
      button.prepend(
        Object.assign(el("kbd", "", keyLabel(keys[0]).replace("Shift+", "⇧")), { ariaHidden: "true" }),
      );
  }
}
