import assert from "node:assert/strict";
import { test } from "node:test";

import { Autosave } from "../../../assets/player/storage/autosave.js";
import { DocumentStore } from "../../../assets/player/storage/document-store.js";
import { createFrame, createPlayer, installWindow } from "../support.js";

/** Apply each [model, ...actions] in order. Returns the saved models, and the index of the open one. */
function applyUpdates(...updates) {
  installWindow();
  const store = new DocumentStore();
  const autosave = new Autosave(createPlayer(), { entryState: {} }, store);
  const documentIds = {};
  for (const [model, ...actions] of updates) {
    autosave.applyLibraryUpdates(createFrame({ model }, { libraryUpdates: { models: { actions, name: "A" } } }), documentIds);
  }
  const documents = store.listDocuments("models");
  return [documents.map(({ settings }) => settings.model), documents.findIndex(({ id }) => id === documentIds.models)];
}

test("an edit overwrites the open document", () => {
  assert.deepEqual(applyUpdates(["~a", "save"], ["~b", "save"]), [["~b"], 0]);
});

test("close starts a new document", () => {
  assert.deepEqual(applyUpdates(["~a", "save"], ["~b", "close", "save"]), [["~a", "~b"], 1]);
});

test("copy keeps the previous version as another document", () => {
  assert.deepEqual(applyUpdates(["~a", "save"], ["~b", "copy", "save"]), [["~b", "~a"], 0]);
});

test("replaced content reopens an identical document, but a keystroke does not", () => {
  assert.deepEqual(applyUpdates(["~a", "save"], ["~a", "close", "save"]), [["~a"], 0]);
  assert.deepEqual(applyUpdates(["~a", "save"], ["", "close"], ["~a", "save"]), [["~a", "~a"], 1]);
});

test("a built-in model is not saved", () => {
  assert.deepEqual(applyUpdates(["student", "save"]), [[], -1]);
});
