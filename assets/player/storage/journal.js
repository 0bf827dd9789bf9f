/**
 * A write-ahead log of typed text that the engine has not processed yet. If the user navigates away or closes the
 * tab first, the record is replayed into the document store. Release 0.1.0's storage is migrated the same way.
 */

import { isEditKey } from "../core/player.js";
import { isTextBox, readDirtyTexts } from "../input/text-boxes.js";
import { ConnectionError } from "../transports/transport.js";
import { containsDocument, DOCUMENT_KINDS, pickDocumentParameters, SCHEMAS } from "./document-store.js";
import { createId, localStore, sessionStore } from "./web-storage.js";

/** @import { App } from "../core/app.js" */
/** @import { Query } from "../core/types.js" */
/** @import { Autosave, DocumentIds } from "./autosave.js" */
/** @import { DocumentKind } from "./document-store.js" */
/** @typedef {{lesson: string, point: Query, ids: DocumentIds}} StoredRecord the storage format; `point` is the query */
/** @typedef {{lesson: string, documentIds: DocumentIds}} RecoveredEdits the documents that a record was replayed into */

const KEY_PREFIX = "journal.";
/** Release 0.1.0 stored one model and one tour. @type {{kind: DocumentKind, key: string, name: string}[]} */
const LEGACY_ITEMS = [
  { kind: "models", key: "model", name: "Your model" },
  { kind: "tours", key: "tour", name: "Your tour" },
];

export class Journal {
  /** The storage key of this page's record, if it has one. @type {string | undefined} */
  #recordKey;

  /** @param {App} app @param {Autosave} autosave */
  constructor({ root, player }, autosave) {
    this.root = root;
    this.player = player;
    this.autosave = autosave;
    root.addEventListener("input", (event) => isTextBox(event.target) && this.#updateRecord());
    player.on("up-to-date", () => this.#recordKey && this.#updateRecord());
    player.on("reconnect", () => void this.recoverEdits());
    player.on("open", () => {
      if (this.#recordKey) void this.#replayRecord(this.#recordKey);
      this.#recordKey = undefined;
    });
  }

  /** Replay every other page's record. Returns the result for this tab's last record, for a reload to reopen. */
  async recoverEdits() {
    this.#migrateLegacyStorage();
    let ownResult;
    for (const key of localStore.listKeys(KEY_PREFIX).filter((key) => key !== this.#recordKey)) {
      const result = await this.#replayRecord(key);
      if (key === sessionStore.readItem("journalKey")) ownResult = result;
    }
    return ownResult;
  }

  /** Write this page's record, or remove it if no edit is pending. */
  #updateRecord() {
    const { requestedLesson, currentLesson, requestedParameters } = this.player;
    const dirtyEdits = Object.entries(readDirtyTexts(this.root)).filter(([key]) => isEditKey(key));
    const query = { ...requestedParameters, ...Object.fromEntries(dirtyEdits) };
    if (requestedLesson === currentLesson && Object.keys(query).some(isEditKey)) {
      this.#recordKey ??= KEY_PREFIX + createId();
      writeRecord(this.#recordKey, requestedLesson, query, this.autosave.openDocumentIds);
      sessionStore.writeItem("journalKey", this.#recordKey);
    } else if (this.#recordKey) {
      localStore.removeItem(this.#recordKey);
      this.#recordKey = undefined;
    }
  }

  /** @param {string} key @returns {Promise<RecoveredEdits | undefined>} */
  async #replayRecord(key) {
    const { autosave } = this;
    try {
      /** @type {StoredRecord} */
      const { lesson, point: query, ids: documentIds } = localStore.readItem(key);
      const frame = await this.player.frameCache.fetchFrame(lesson, query);
      if (!localStore.readItem(key)) return; // some tab saved these edits during the request
      for (const kind of DOCUMENT_KINDS) {
        const saved = autosave.documentStore.getDocument(documentIds[kind]);
        // If the document has changed since the record was written, keep both versions.
        if (saved && !containsDocument(lesson, query, saved)) delete documentIds[kind];
      }
      autosave.applyLibraryUpdates(frame, documentIds, true);
      localStore.removeItem(key);
      return { lesson, documentIds };
    } catch (error) {
      // After a ConnectionError the record stays, and "reconnect" retries it.
      if (!(error instanceof ConnectionError)) localStore.removeItem(key);
    }
  }

  /** Save each legacy item at once under a default name; replaying its record gets the real name from the engine. */
  #migrateLegacyStorage() {
    const { documentStore } = this.autosave;
    for (const { kind, key, name } of LEGACY_ITEMS) {
      const content = localStore.readItem(key);
      if (!content || typeof content !== "string") continue;
      const settings = pickDocumentParameters(kind, { [key]: content });
      const isMigrated = documentStore.listDocuments(kind).some((saved) => saved.settings[key] === content);
      localStore.removeItem(key); // first, since both copies may exceed the quota
      if (isMigrated) continue;
      const id = documentStore.saveDocument({ kind, name, settings, usedAt: Date.now() });
      if (documentStore.isFull) localStore.writeItem(key, content);
      writeRecord(KEY_PREFIX + createId(), SCHEMAS[kind].editor, { ...settings, [`save.${kind}`]: "1" }, { [kind]: id });
    }
  }
}

/** @param {string} key @param {string} lesson @param {Query} query @param {DocumentIds} documentIds */
function writeRecord(key, lesson, query, documentIds) {
  localStore.writeItem(key, /** @satisfies {StoredRecord} */ ({ lesson, point: query, ids: documentIds }));
}
