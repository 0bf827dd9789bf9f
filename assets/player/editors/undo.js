/**
 * Undo and Redo for the parameters in the Undo button's `data-undo-keys`. Each lesson has its own history, kept in
 * sessionStorage so that a link never contains deleted content.
 */

import { DOCUMENT_KINDS, SCHEMAS } from "../storage/document-store.js";
import { sessionStore } from "../storage/web-storage.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */
/** @import { Autosave, DocumentIds } from "../storage/autosave.js" */
/** @typedef {{json: string, documentIds: DocumentIds}} Snapshot the parameters, and the documents that held them */

/** A longer pause between keystrokes starts a new snapshot. */
const COALESCE_TIMEOUT_MS = 1500;
const MAX_SNAPSHOTS = 200;
const MAX_MEMORY_CHARACTERS = 20e6;
/** For each lesson. The storage quota is about five million characters. */
const MAX_STORED_CHARACTERS = 1e6;

export class UndoHistory {
  #snapshots;
  #index;
  #storageKey;

  /** Load the history that this tab stored for `lesson`. @param {string} lesson */
  constructor(lesson) {
    this.#storageKey = `undo.${lesson}`;
    // Release 0.1.0 stored one history, for the model editor, without document ids.
    /** @type {string[]} */
    const legacyVersions = (lesson === SCHEMAS.models.editor && sessionStore.readItem("undo")?.versions) || [];
    /** @type {{work: string, ids: DocumentIds}[]} */
    const stored = sessionStore.readItem(this.#storageKey) ?? legacyVersions.map((work) => ({ work, ids: {} }));
    this.#snapshots = stored.map(({ work, ids }) => ({ json: work, documentIds: ids }));
    this.#index = stored.length - 1;
  }

  get canUndo() {
    return this.#index > 0;
  }

  get canRedo() {
    return this.#index < this.#snapshots.length - 1;
  }

  /**
   * Make `snapshot` the current one. If its content is new, this discards the redo stack.
   * @param {Snapshot} snapshot
   * @param {boolean} shouldCoalesce replace the current snapshot, provided that the same documents are open
   * @returns {boolean} whether the content is new
   */
  recordSnapshot(snapshot, shouldCoalesce) {
    const current = this.#snapshots[this.#index];
    if (snapshot.json === current?.json) {
      this.#snapshots[this.#index] = snapshot;
      return false;
    }
    const replacesCurrent = shouldCoalesce && DOCUMENT_KINDS.every((kind) => current.documentIds[kind] === snapshot.documentIds[kind]);
    const earlierSnapshots = this.#snapshots.slice(0, this.#index + (replacesCurrent ? 0 : 1));
    this.#snapshots = trimSnapshots([...earlierSnapshots, snapshot], MAX_MEMORY_CHARACTERS);
    this.#index = this.#snapshots.length - 1;
    this.#saveSnapshots();
    return true;
  }

  /** @param {number} offset −1 to undo, 1 to redo @returns {Snapshot | undefined} the new current snapshot, if there is one */
  moveIndex(offset) {
    if (!this.#snapshots[this.#index + offset]) return undefined;
    this.#index += offset;
    this.#saveSnapshots();
    return this.#snapshots[this.#index];
  }

  /** The redo stack is not stored. `work` and `ids` are the storage format's field names. */
  #saveSnapshots() {
    const snapshots = trimSnapshots(this.#snapshots.slice(0, this.#index + 1), MAX_STORED_CHARACTERS);
    sessionStore.writeItem(this.#storageKey, snapshots.map(({ json, documentIds }) => ({ work: json, ids: documentIds })));
  }
}

/** The newest snapshots that fit in `maxCharacters`, but at least two. @param {Snapshot[]} snapshots @param {number} maxCharacters */
function trimSnapshots(snapshots, maxCharacters) {
  let characterCount = 0;
  const lastDroppedIndex = snapshots.findLastIndex(
    ({ json }, index) => (characterCount += json.length) > maxCharacters && index < snapshots.length - 2,
  );
  return snapshots.slice(lastDroppedIndex + 1).slice(-MAX_SNAPSHOTS);
}

/** @param {App} app @param {Autosave} autosave @returns {Actions} */
export function createUndoActions({ root, player }, autosave) {
  /** @type {Record<string, UndoHistory>} */
  const historiesByLesson = {};
  const getHistory = () => (historiesByLesson[player.requestedLesson] ??= new UndoHistory(player.requestedLesson));
  /** The text box that produced the current snapshot. Further typing in it is coalesced. @type {EventTarget | null} */
  let coalescingTarget = null;
  /** The text box that is being typed in. @type {EventTarget | null} */
  let typingTarget = null;
  let lastInputTime = 0;

  root.addEventListener("input", (event) => {
    if (event.timeStamp - lastInputTime > COALESCE_TIMEOUT_MS) coalescingTarget = null;
    typingTarget = event instanceof InputEvent && event.inputType !== "insertFromPaste" ? event.target : null;
    lastInputTime = event.timeStamp;
  });
  for (const type of ["pointerdown", "focusout", "paste"]) root.addEventListener(type, () => (typingTarget = null));
  player.on("open", () => (typingTarget = null));

  player.on("up-to-date", ({ query }) => {
    if (player.isDragging) return;
    const [undoButton, redoButton] = ["undo", "redo"].map((action) => root.querySelector(`[data-action="${action}"]`));
    if (!(undoButton instanceof HTMLElement)) return;
    const history = getHistory();
    const keys = undoButton.dataset.undoKeys?.split(" ") ?? [];
    const json = JSON.stringify(Object.fromEntries(keys.map((key) => [key, query[key] ?? ""])));
    const shouldCoalesce = typingTarget !== null && typingTarget === coalescingTarget;
    if (history.recordSnapshot({ json, documentIds: { ...autosave.openDocumentIds } }, shouldCoalesce)) coalescingTarget = typingTarget;
    undoButton.toggleAttribute("disabled", !history.canUndo);
    redoButton?.toggleAttribute("disabled", !history.canRedo);
  });

  /** Only a document that stays open is saved: any other may have changed since the snapshot. @param {Snapshot} snapshot */
  function restoreSnapshot({ json, documentIds }) {
    const changes = JSON.parse(json);
    for (const kind of DOCUMENT_KINDS.filter((kind) => SCHEMAS[kind].keys[0] in changes)) {
      const saved = autosave.documentStore.getDocument(documentIds[kind]);
      if (!saved) delete autosave.openDocumentIds[kind];
      else if (saved.id === autosave.openDocumentIds[kind]) changes[`save.${kind}`] = "1";
      else autosave.selectDocument(saved);
    }
    player.changeParameters(changes);
  }

  /** @param {number} offset */
  function moveInHistory(offset) {
    player.runWhenReady(() => {
      const snapshot = getHistory().moveIndex(offset);
      if (!snapshot) return;
      coalescingTarget = null;
      restoreSnapshot(snapshot);
    });
  }
  return { undo: () => moveInHistory(-1), redo: () => moveInHistory(1) };
}
