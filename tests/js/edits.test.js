import assert from "node:assert/strict";
import { test } from "node:test";
import * as edits from "../../static/editor/model/edits.js";
import { Passage } from "../../static/editor/model/passage.js";
import { assertCovers, chooser, randomEdit, randomMessage } from "./support.js";

const passage = new Passage({ text: "Good 😀 news. What helped? > old\nThanks", skip: [[26, 31]] });
const proposed = (start, code, extras) => ({ start, code, origin: "proposed", ...extras });
const three = [proposed(0, 1), proposed(13, 2), proposed(32, 3)];

function eachRandomStep(check) {
  for (let seed = 0; seed < 150; seed++) {
    const choices = chooser(seed);
    const { message, segments } = randomMessage(choices);
    const text = new Passage(message);
    for (let step = 0, before = segments; step < 40; step++) {
      const after = randomEdit(choices, text, Object.freeze(before.map(Object.freeze)), 4);
      check({ message, text, before, after, choices });
      before = after;
    }
  }
}

test("any run of edits leaves the codable text covered exactly once", () => {
  eachRandomStep(({ message, after }) => assertCovers(message, after, 4));
});

test("the difference between two lists turns one into the other", () => {
  eachRandomStep(({ before, after }) => {
    const [at, removed, inserted] = edits.difference(before, after);
    assert.deepEqual(before.toSpliced(at, removed, ...inserted), after);
    assert.ok(removed <= 2 && inserted.length <= 2);
  });
});

test("merging undoes a split, and no merge loses a note or a flag", () => {
  eachRandomStep(({ text, after, choices }) => {
    const index = choices.below(after.length);
    const [word] = text.wordsBetween(after[index].start, text.end(after, index));
    if (word) {
      const rejoined = edits.merge(text, edits.split(text, after, index, word), index + 1, 4);
      assert.deepEqual(rejoined, after.with(index, { ...after[index], origin: "changed" }));
    }
    const merged = edits.merge(text, after, index, 4);
    const notes = (segments) => segments.flatMap(({ note }) => note?.split("\n") ?? []);
    assert.deepEqual(notes(merged), notes(after));
    assert.equal(
      merged.some((s) => s.flag),
      after.some((s) => s.flag),
    );
  });
});

test("giving the proposed code confirms it, and giving another changes it", () => {
  assert.equal(edits.recode(three, 0, 1)[0].origin, "confirmed");
  assert.equal(edits.recode(three, 0, 2)[0].origin, "changed");
  assert.equal(edits.accept(edits.recode(three, 0, 2), 0)[0].origin, "changed");
});

test("the second half of a split has to be coded, or reviewed", () => {
  assert.deepEqual(edits.split(passage, three, 0, 7)[1], { start: 7, code: null, origin: "changed" });
  const halves = edits.split(passage, edits.accept(three, 0), 0, 7, true);
  assert.deepEqual(halves[1], proposed(7, 1));
  assert.equal(edits.accept(halves, 1, true)[1].origin, "changed");
});

test("a merge keeps a reviewed code, or else the longer segment's", () => {
  const kept = (segments) => edits.merge(passage, segments, 1, 0)[0].code;
  const [shortFirst, longFirst] = [three.with(1, proposed(5, 2)), three.with(1, proposed(18, 2))];
  assert.deepEqual([shortFirst, longFirst].map(kept), [2, 1]);
  assert.deepEqual([edits.accept(shortFirst, 0), edits.accept(longFirst, 1)].map(kept), [1, 2]);
  assert.equal(kept(edits.recode(longFirst, 0, null)), 2);
});

test("nothing merges or moves across skipped text", () => {
  assert.equal(edits.merge(passage, three, 2, 0), three);
  assert.equal(edits.moveStart(passage, three, 2, 18, 0, 2), three);
});

test("moving a boundary does not pass the neighbour off as reviewed", () => {
  const moved = edits.moveStart(passage, three, 1, 18, 0, 0);
  assert.deepEqual(moved.slice(0, 2), [{ start: 0, code: 1, origin: "changed" }, proposed(18, 2)]);
});

test("a reply to the neighbour survives a moved boundary, and goes with a merge", () => {
  const linked = three.with(1, proposed(13, 2, { reply: [0, 8] }));
  assert.deepEqual(edits.moveStart(passage, linked, 1, 5, 0, 1)[1].reply, [0, 0]);
  assert.equal(edits.merge(passage, linked, 1, 0)[0].reply, undefined);
});
