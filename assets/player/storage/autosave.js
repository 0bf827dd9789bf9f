/**
 * Synchronizes the page with the document store. A frame's `libraryUpdates` says which edits to save. The ids of
 * the open documents are kept in the history entry, so that a link holds only content.
 */

import { containsDocument, DOCUMENT_KINDS, hasContent, pickDocumentParameters, SCHEMAS } from "./document-store.js";

/** @import { App } from "../core/app.js" */
/** @import { Frame, Query } from "../core/types.js" */
/** @import { Router } from "../navigation/router.js" */
/** @import { DocumentChange, DocumentKind, DocumentStore, SavedDocument } from "./document-store.js" */
/** @typedef {Partial<Record<DocumentKind, string>>} DocumentIds */

const STORAGE_FULL_MESSAGE =
  "This browser has no room to save your work, so it will be lost when this tab closes. Download it, or delete older work.";

export class Autosave {
  /** @param {App} app @param {Router} router @param {DocumentStore} documentStore */
  constructor({ player, statusBar }, router, documentStore) {
    this.player = player;
    this.router = router;
    this.documentStore = documentStore;
    router.transformQuery = (lesson, query) => this.#restoreDocuments(lesson, query);
    player.on("up-to-date", (frame) => player.isDragging || this.#handleFrame(frame));
    documentStore.addEventListener("change", (event) => this.#handleDocumentChange(/** @type {CustomEvent} */ (event).detail));
    documentStore.addEventListener("error", () => statusBar.showMessage(STORAGE_FULL_MESSAGE));
  }

  /** @returns {DocumentIds} */
  get openDocumentIds() {
    return (this.router.entryState.documentIds ??= {});
  }

  /** Make `saved` the open and the most recently used document of its kind. @param {SavedDocument} saved */
  selectDocument(saved) {
    this.openDocumentIds[saved.kind] = this.documentStore.saveDocument({ ...saved, usedAt: Date.now() });
  }

  /**
   * Apply a frame's `libraryUpdates` to the documents in `documentIds`, which is updated in place. Replaced or replayed
   * content that equals a saved document opens that document. A keystroke does not, since the next would overwrite it.
   * @param {Frame} frame @param {DocumentIds} documentIds
   */
  applyLibraryUpdates({ query, libraryUpdates = {} }, documentIds, isReplay = false) {
    const { documentStore } = this;
    for (const kind of DOCUMENT_KINDS) {
      const { actions = [], name = "" } = libraryUpdates[kind] ?? {};
      const [shouldClose, shouldCopy] = [actions.includes("close"), actions.includes("copy")];
      if (shouldClose) delete documentIds[kind];
      if (!actions.includes("save")) continue;
      const settings = pickDocumentParameters(kind, query);
      // With "copy", `text` has already been parsed into the model, so it does not distinguish two versions.
      const hasSameContent = (/** @type {SavedDocument} */ saved) =>
        SCHEMAS[kind].keys.every((key) => saved.settings[key] === settings[key] || (key === "text" && shouldCopy));
      const mayReuseDocument = isReplay || shouldClose || shouldCopy;
      const previous =
        documentStore.getDocument(documentIds[kind]) ??
        (mayReuseDocument ? documentStore.listDocuments(kind).find(hasSameContent) : undefined);
      if (!previous && !hasContent(kind, settings)) continue;
      if (previous && shouldCopy && !hasSameContent(previous)) documentStore.saveDocument({ ...previous, id: undefined });
      // Editing a built-in tour must not change the target of "Add to tour".
      const usedAt = kind !== "tours" || shouldClose ? Date.now() : (previous?.usedAt ?? 0);
      documentIds[kind] = documentStore.saveDocument({ id: previous?.id, kind, name, settings, usedAt });
    }
  }

  /** Edit the most recently used document without opening it. @param {DocumentKind} kind @param {Query} edits @returns {Promise<Frame>} */
  async editLatestDocument(kind, edits) {
    const latest = this.documentStore.getLatestDocument(kind);
    const frame = await this.player.frameCache.fetchFrame(SCHEMAS[kind].editor, { ...latest?.settings, ...edits });
    // Retry if another tab changed the document during the request.
    if (latest !== this.documentStore.getLatestDocument(kind)) return this.editLatestDocument(kind, edits);
    this.applyLibraryUpdates(frame, { [kind]: latest?.id });
    return frame;
  }

  /** A revisited page opens the current version of its documents. @param {string} lesson @param {Query} query */
  #restoreDocuments(lesson, query) {
    const { documentStore } = this;
    let restoredQuery = query;
    for (const kind of DOCUMENT_KINDS) {
      if (shouldOpenLatest(kind, lesson, query)) this.openDocumentIds[kind] = documentStore.getLatestDocument(kind)?.id;
      const saved = documentStore.getDocument(this.openDocumentIds[kind]);
      if (saved) restoredQuery = { ...restoredQuery, ...pickDocumentParameters(kind, saved.settings, lesson) };
    }
    return restoredQuery;
  }

  /** Save the frame's edits. After any other change, the open document is the one with the frame's content. @param {Frame} frame */
  #handleFrame(frame) {
    const { openDocumentIds, documentStore } = this;
    const lesson = this.player.requestedLesson;
    const isInFrame = (/** @type {SavedDocument} */ saved) => containsDocument(lesson, frame.query, saved);
    this.applyLibraryUpdates(frame, openDocumentIds);
    for (const kind of DOCUMENT_KINDS) {
      const openDocument = documentStore.getDocument(openDocumentIds[kind]);
      if (openDocument && isInFrame(openDocument)) continue;
      openDocumentIds[kind] = documentStore.listUsableDocuments(kind, lesson).findLast(isInFrame)?.id;
    }
  }

  /** Display a version that was saved elsewhere. In-flight edits are applied on top of it. @param {DocumentChange} change */
  #handleDocumentChange({ previous, current }) {
    const { requestedLesson: lesson, requestedParameters: query } = this.player;
    if (!current || containsDocument(lesson, query, current)) return;
    const isOpen = previous && this.openDocumentIds[current.kind] === current.id && containsDocument(lesson, query, previous);
    const isFirstTour = current.kind === "tours" && shouldOpenLatest("tours", lesson, query);
    if (!isOpen && !isFirstTour) return;
    this.openDocumentIds[current.kind] = current.id;
    this.player.changeParameters(pickDocumentParameters(current.kind, current.settings, lesson));
  }
}

/** An editor whose query names no document opens the most recent one. @param {DocumentKind} kind @param {string} lesson @param {Query} query */
function shouldOpenLatest(kind, lesson, query) {
  return lesson === SCHEMAS[kind].editor && (kind === "tours" ? !query.tour : !Object.keys(query).length);
}
