import assert from "node:assert/strict";
import { test } from "node:test";
import { Codebook } from "../../static/editor/model/codebook.js";
import { Conversation } from "../../static/editor/model/conversation.js";
import { likeliestCodes, likeliestSplits, percentage } from "../../static/editor/model/suggestions.js";
import { code, codingDocument } from "./support.js";

const codes = [
  code(1, "R", "Reflection", { role: "provider" }),
  code(2, "SR", "Simple reflection", { role: "provider", parent: 1 }),
  code(3, "CR", "Complex reflection", { role: "provider", parent: 1, definition: "Adds meaning" }),
  code(4, "Q", "Réponse", { role: "provider" }),
  code(5, "OLD", "Retired reflection", { role: "provider", retired: true }),
];
const proposed = (start, id) => ({ start, code: id, origin: "proposed" });

function conversation(segments, hints) {
  const messages = [
    { speaker: "Coach", role: "provider", text: "Well, you tried and it worked. What next" },
    { speaker: "Client", role: "client", text: "Yes" },
  ];
  const doc = codingDocument(messages, [segments, [proposed(0, null)]], { codes, hints: [hints, null] });
  return new Conversation(doc, (message) => doc.segments[message]);
}

function offered(talk, index) {
  return likeliestCodes(talk, talk.spot(0, index)).map(({ code, probability }) => [code.code, probability]);
}

test("a code is found by its letters, its initials or its definition, for its own role only", () => {
  const find = (query, role = "provider") =>
    new Codebook(codes).search(query, role).map((found) => found.code);
  assert.deepEqual(find("refl"), ["R", "SR", "CR"]);
  assert.deepEqual(find("cr"), ["CR"]);
  assert.deepEqual(find("si re"), ["SR"]);
  assert.deepEqual(find("repon"), ["Q"]);
  assert.deepEqual(find("meaning"), ["CR"]);
  assert.deepEqual(find("refl", "client"), []);
});

test("the model's codes come first, without retired ones, and the most used fill the list", () => {
  const talk = conversation([proposed(0, 3), proposed(31, 4)], {
    codes: {
      0: [
        [3, 0.5],
        [5, 0.3],
      ],
      31: [[4, 0.9]],
    },
    splits: [],
  });
  assert.deepEqual(offered(talk, 0), [
    ["CR", 0.5],
    ["Q", undefined],
    ["SR", undefined],
  ]);
  assert.equal(talk.state(0, talk.segments(0)[0]), "doubtful");
});

test("a segment that has been cut or joined keeps the proposed codes, without their chances", () => {
  const hints = { codes: { 0: [[3, 0.7]], 31: [[4, 0.9]] }, splits: [] };
  const cut = conversation([proposed(0, 3), proposed(16, 3), proposed(31, 4)], hints);
  assert.deepEqual(
    [0, 1, 2].map((index) => offered(cut, index)[0]),
    [
      ["CR", undefined],
      ["CR", undefined],
      ["Q", 0.9],
    ],
  );
  assert.deepEqual(offered(conversation([proposed(0, 3)], hints), 0)[0], ["CR", undefined]);
});

test("a joined segment is offered the codes of most of its words", () => {
  const hints = { codes: { 0: [[3, 0.9]], 6: [[4, 0.7]] }, splits: [] };
  const codesOf = (talk) => offered(talk, 0).map(([short]) => short);
  assert.deepEqual(codesOf(conversation([proposed(0, 3)], hints)).slice(0, 2), ["Q", "CR"]);
});

test("a proposed code is doubtful once its boundaries have changed", () => {
  const hints = { codes: { 0: [[3, 0.9]], 16: [[3, 0.9]], 31: [[4, 0.9]] }, splits: [] };
  const talk = conversation([proposed(0, 3), proposed(20, 3), proposed(31, 4)], hints);
  assert.deepEqual(
    talk.segments(0).map((segment) => talk.state(0, segment)),
    ["doubtful", "doubtful", "proposed"],
  );
});

test("a chance is never shown as certain or impossible", () => {
  assert.deepEqual([0.001, 0.456, 0.994, 1].map(percentage), ["<1%", "46%", "99%", ">99%"]);
});

test("splits go to the model's places, then sentence ends, commas and joining words", () => {
  const talk = conversation([proposed(0, 3)], { codes: {}, splits: [[10, 0.4]] });
  assert.deepEqual(likeliestSplits(talk, talk.spot(0, 0)), [10, 31, 6, 16]);
  assert.deepEqual(likeliestSplits(talk, talk.spot(1, 0)), []);
});

test("a speaker whom no code fits needs no review", () => {
  assert.deepEqual(conversation([proposed(0, 3)], null).tally(), {
    total: 1,
    open: 1,
    uncoded: 0,
    flagged: 0,
  });
});
