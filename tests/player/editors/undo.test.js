import assert from "node:assert/strict";
import { test } from "node:test";

import { UndoHistory } from "../../../assets/player/editors/undo.js";
import { installWindow } from "../support.js";

const createSnapshot = (json, documentIds = {}) => ({ json, documentIds });

function createHistory(...contents) {
  installWindow();
  const history = new UndoHistory("tours");
  for (const json of contents) history.recordSnapshot(createSnapshot(json), false);
  return history;
}

/** Undo as far as possible, and return the contents visited. */
function undoAll(history) {
  const contents = [];
  while (history.canUndo) contents.push(history.moveIndex(-1).json);
  return contents;
}

test("undo and redo stop at the ends", () => {
  const history = createHistory("a", "b");
  assert.deepEqual([1, -1, -1, 1].map((offset) => history.moveIndex(offset)?.json), [undefined, "a", undefined, "b"]);
  assert.deepEqual([history.canUndo, history.canRedo], [true, false]);
});

test("only new content discards the redo stack", () => {
  const history = createHistory("a", "b");
  history.moveIndex(-1);
  assert.deepEqual([history.recordSnapshot(createSnapshot("a"), false), history.canRedo], [false, true]);
  assert.deepEqual([history.recordSnapshot(createSnapshot("c"), false), history.canRedo], [true, false]);
  assert.deepEqual(undoAll(history), ["a"]);
});

test("typing is coalesced only within one document", () => {
  const history = createHistory("", "a");
  history.recordSnapshot(createSnapshot("ab"), true);
  history.recordSnapshot(createSnapshot("x", { tours: "2" }), true);
  assert.deepEqual(undoAll(history), ["ab", ""]);
});

test("the history holds 200 snapshots", () => {
  const contents = undoAll(createHistory(...Array.from({ length: 205 }, (_, index) => `${index}`)));
  assert.deepEqual([contents.length, contents.at(-1)], [199, "5"]);
});

test("storage keeps one undo step, however large", () => {
  const history = createHistory(...["a", "b", "c"].map((character) => character.repeat(600_000)));
  assert.deepEqual(undoAll(new UndoHistory("tours")).map((json) => json[0]), ["b"]);
  assert.deepEqual(undoAll(history).map((json) => json[0]), ["b", "a"]);
});

test("the storage format is unchanged, and omits the redo stack", () => {
  createHistory("a", "b").moveIndex(-1);
  assert.equal(globalThis.window.sessionStorage["bellmanlab.undo.tours"], '[{"work":"a","ids":{}}]');
});

test("release 0.1.0's history opens in the model editor only", () => {
  installWindow().sessionStorage.setItem("bellmanlab.undo", '{"versions":["a","b"],"at":1}');
  assert.deepEqual([undoAll(new UndoHistory("tours")), undoAll(new UndoHistory("your_model"))], [[], ["a"]]);
});
