import assert from "node:assert/strict";
import { test } from "node:test";

import { containsDocument, DocumentStore } from "../../../assets/player/storage/document-store.js";
import { installWindow } from "../support.js";

const MODEL = { kind: "models", name: "A", settings: { model: "~a", draft: "", text: "" }, usedAt: 1 };

test("a document is stored under its own key with a format version", () => {
  const { localStorage } = installWindow();
  const id = new DocumentStore().saveDocument(MODEL);
  assert.deepEqual(JSON.parse(localStorage[`bellmanlab.library.${id}`]), { version: 1, ...MODEL });
  assert.partialDeepStrictEqual(new DocumentStore().getDocument(id), { id, ...MODEL });
});

test("corrupt items and unknown versions are ignored", () => {
  const { localStorage } = installWindow();
  localStorage.setItem("bellmanlab.library.1", "{");
  localStorage.setItem("bellmanlab.library.2", JSON.stringify({ version: 2, ...MODEL }));
  assert.deepEqual(new DocumentStore().listDocuments("models"), []);
});

test("only the editor can open a draft, and the latest document is by use", () => {
  installWindow();
  const store = new DocumentStore();
  store.saveDocument({ ...MODEL, name: "Draft", settings: { draft: "x" }, usedAt: 3 });
  store.saveDocument({ ...MODEL, name: "Valid", usedAt: 2 });
  store.saveDocument({ ...MODEL, name: "Built-in", settings: { model: "student" }, usedAt: 4 });
  assert.deepEqual(store.listDocuments("models").map(({ name }) => name), ["Draft", "Valid"]);
  assert.deepEqual([store.getLatestDocument("models").name, store.getLatestDocument("models", "mdp").name], ["Draft", "Valid"]);
});

test("over the quota, a document stays in memory and an error is emitted", (context) => {
  installWindow().localStorage.setQuota(0);
  const [store, onError] = [new DocumentStore(), context.mock.fn()];
  store.addEventListener("error", onError);
  const id = store.saveDocument(MODEL);
  assert.deepEqual([store.isFull, store.getDocument(id).name, onError.mock.callCount()], [true, "A", 1]);
});

test("another tab's write emits a change", () => {
  const window = installWindow();
  const store = new DocumentStore();
  const changes = [];
  store.addEventListener("change", ({ detail }) => changes.push([detail.previous, detail.current.name]));
  const id = new DocumentStore().saveDocument(MODEL);
  for (const key of ["bellmanlab.theme", `bellmanlab.library.${id}`]) window.dispatchEvent(Object.assign(new Event("storage"), { key }));
  assert.deepEqual(changes, [[undefined, "A"]]);
});

test("only the editor compares a model's draft", () => {
  const saved = { ...MODEL, settings: { model: "~a", draft: "x" } };
  assert.deepEqual(["mdp", "your_model"].map((lesson) => containsDocument(lesson, { model: "~a" }, saved)), [true, false]);
});
