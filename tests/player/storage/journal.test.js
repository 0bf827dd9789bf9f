import assert from "node:assert/strict";
import { test } from "node:test";

import { Autosave } from "../../../assets/player/storage/autosave.js";
import { DocumentStore } from "../../../assets/player/storage/document-store.js";
import { Journal } from "../../../assets/player/storage/journal.js";
import { ConnectionError } from "../../../assets/player/transports/transport.js";
import { createFrame, createPlayer, installWindow } from "../support.js";

const RECORD_KEY = "bellmanlab.journal.1";

/** Like the engine, apply the edit `write.episodes` to `typed` and request a save. */
function renderEditorFrame({ "write.episodes": typed, model }) {
  const libraryUpdates = { [model ? "models" : "episodes"]: { actions: ["save"], name: "Parsed" } };
  return createFrame(model ? { model } : { typed }, { libraryUpdates });
}

function createJournal(renderFrame = renderEditorFrame) {
  const { localStorage, sessionStorage } = installWindow();
  const app = { ...createPlayer(renderFrame), root: new EventTarget(), statusBar: { showMessage() {} } };
  const store = new DocumentStore();
  return {
    journal: new Journal(app, new Autosave(app, { entryState: {} }, store)),
    store,
    localStorage,
    sessionStorage,
    listEpisodes: () => store.listDocuments("episodes").map(({ settings }) => settings.typed),
    saveEpisodes: (typed) => store.saveDocument({ kind: "episodes", name: "Old", settings: { typed, layout: "" }, usedAt: 1 }),
    /** A record, in the storage format, of editing "A,0" to "A,1". */
    writeRecord(ids) {
      localStorage.setItem(RECORD_KEY, JSON.stringify({ lesson: "your_model", point: { typed: "A,0", "write.episodes": "A,1" }, ids }));
    },
  };
}

test("this tab's record is replayed into its document and removed", async () => {
  const { journal, localStorage, sessionStorage, listEpisodes, saveEpisodes, writeRecord } = createJournal();
  const documentIds = { episodes: saveEpisodes("A,0") };
  writeRecord(documentIds);
  sessionStorage.setItem("bellmanlab.journalKey", '"journal.1"');
  assert.deepEqual(await journal.recoverEdits(), { lesson: "your_model", documentIds });
  assert.deepEqual([listEpisodes(), localStorage.getItem(RECORD_KEY)], [["A,1"], null]);
});

test("a document that changed after the record was written is kept as well", async () => {
  const { journal, listEpisodes, saveEpisodes, writeRecord } = createJournal();
  writeRecord({ episodes: saveEpisodes("B,2") });
  assert.equal(await journal.recoverEdits(), undefined);
  assert.deepEqual(listEpisodes(), ["B,2", "A,1"]);
});

test("a replay does not duplicate an identical document", async () => {
  const { journal, listEpisodes, saveEpisodes, writeRecord } = createJournal();
  saveEpisodes("A,1");
  writeRecord({});
  await journal.recoverEdits();
  assert.deepEqual(listEpisodes(), ["A,1"]);
});

for (const [errorClass, isKept] of [[ConnectionError, true], [Error, false]]) {
  test(`after ${errorClass.name} the record is ${isKept ? "kept" : "removed"}`, async () => {
    const { journal, localStorage, writeRecord } = createJournal(() => Promise.reject(new errorClass()));
    writeRecord({});
    await journal.recoverEdits();
    assert.equal(RECORD_KEY in localStorage, isKept);
  });
}

test("release 0.1.0's model becomes one document, named by the engine", async () => {
  const { journal, store, localStorage } = createJournal();
  localStorage.setItem("bellmanlab.model", '"~packed"');
  await journal.recoverEdits();
  const [saved] = store.listDocuments("models");
  assert.deepEqual([saved.name, saved.settings.model], ["Parsed", "~packed"]);
  assert.deepEqual(Object.keys(localStorage), [`bellmanlab.library.${saved.id}`]);
});

test("release 0.1.0's model stays in storage if its document exceeds the quota", async () => {
  const { journal, localStorage } = createJournal();
  localStorage.setItem("bellmanlab.model", '"~packed"');
  localStorage.setQuota(20);
  await journal.recoverEdits();
  assert.deepEqual({ ...localStorage }, { "bellmanlab.model": '"~packed"' });
});
