/**
 * The library: the user's models, episodes and tours in localStorage. Each document has its own key, so that two
 * tabs never overwrite each other's documents. Emits "change" for any tab's writes, and "error" when a save fails.
 */

import { createId, localStore } from "./web-storage.js";

/** @import { Query } from "../core/types.js" */
/** @typedef {"models" | "episodes" | "tours"} DocumentKind */
/**
 * These field names are the storage format.
 * @typedef {object} SavedDocument
 * @property {string} id ids sort by creation time
 * @property {DocumentKind} kind
 * @property {string} name
 * @property {Query} settings the parameters that hold its content
 * @property {number} usedAt when it was last edited or selected, in ms since the epoch
 */
/** @typedef {{previous?: SavedDocument, current?: SavedDocument}} DocumentChange */

const KEY_PREFIX = "library.";
const FORMAT_VERSION = 1;

/** Each kind's editor page, and the query keys that hold a document. @type {Record<DocumentKind, {editor: string, keys: string[]}>} */
export const SCHEMAS = {
  models: { editor: "your_model", keys: ["model", "draft", "text"] },
  episodes: { editor: "your_model", keys: ["typed", "layout"] },
  tours: { editor: "tours", keys: ["tour"] },
};
export const DOCUMENT_KINDS = /** @type {DocumentKind[]} */ (Object.keys(SCHEMAS));

export class DocumentStore extends EventTarget {
  /** Whether the last save failed. That document then exists only in memory. */
  isFull = false;
  /** @type {Map<string, SavedDocument>} */
  #documents = new Map();

  constructor() {
    super();
    for (const key of localStore.listKeys(KEY_PREFIX)) this.#loadDocument(key);
    localStore.watchKeys(KEY_PREFIX, (key) => this.#loadDocument(key));
  }

  /** @param {string | undefined} id */
  getDocument(id) {
    return this.#documents.get(id ?? "");
  }

  /** The non-empty documents, oldest first. @param {DocumentKind} kind */
  listDocuments(kind) {
    const documents = [...this.#documents.values()].filter((saved) => saved.kind === kind && hasContent(kind, saved.settings));
    return documents.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** Only the editor can open a draft that has never been a valid model. @param {DocumentKind} kind @param {string} lesson */
  listUsableDocuments(kind, lesson) {
    return this.listDocuments(kind).filter(({ settings }) => hasContent(kind, pickDocumentParameters(kind, settings, lesson)));
  }

  /** The most recently used document that `lesson` can open. @param {DocumentKind} kind @returns {SavedDocument | undefined} */
  getLatestDocument(kind, lesson = SCHEMAS[kind].editor) {
    return this.listUsableDocuments(kind, lesson).sort((a, b) => a.usedAt - b.usedAt).at(-1);
  }

  /** @param {Omit<SavedDocument, "id"> & {id?: string}} fields without `id` for a new document @returns {string} its id */
  saveDocument({ id = createId(), ...fields }) {
    this.isFull = !localStore.writeItem(KEY_PREFIX + id, { version: FORMAT_VERSION, ...fields });
    this.#updateCache(id, { id, ...fields });
    if (this.isFull) this.dispatchEvent(new Event("error"));
    return id;
  }

  /** @param {string} id */
  removeDocument(id) {
    localStore.removeItem(KEY_PREFIX + id);
    this.#updateCache(id, undefined);
  }

  /** @param {string} storageKey */
  #loadDocument(storageKey) {
    const id = storageKey.slice(KEY_PREFIX.length);
    const stored = localStore.readItem(storageKey);
    this.#updateCache(id, stored?.version === FORMAT_VERSION ? { ...stored, id } : undefined);
  }

  /** @param {string} id @param {SavedDocument | undefined} current */
  #updateCache(id, current) {
    const previous = this.getDocument(id);
    if (current) this.#documents.set(id, current);
    else this.#documents.delete(id);
    this.dispatchEvent(new CustomEvent("change", { detail: { previous, current } }));
  }
}

/** Whether a `model` parameter encodes a whole model, rather than naming a built-in. @param {string | undefined} model */
export const isPackedModel = (model) => Boolean(model?.startsWith("~"));

/**
 * The parameters of `query` that hold a document in `lesson`. Only the editor takes a model's draft.
 * @param {DocumentKind} kind @param {Query} query @param {string} lesson @returns {Query}
 */
export function pickDocumentParameters(kind, query, lesson = SCHEMAS[kind].editor) {
  const keys = kind === "models" && lesson !== SCHEMAS.models.editor ? ["model"] : SCHEMAS[kind].keys;
  return Object.fromEntries(keys.map((key) => [key, query[key] ?? ""]));
}

/** Whether `query` holds this version of a document. @param {string} lesson @param {Query} query @param {SavedDocument} saved */
export function containsDocument(lesson, query, { kind, settings }) {
  return Object.entries(pickDocumentParameters(kind, settings, lesson)).every(([key, value]) => value === (query[key] ?? ""));
}

/** Whether `query` holds user content of this kind. @param {DocumentKind} kind @param {Query} query */
export function hasContent(kind, query) {
  if (kind === "models") return Boolean(isPackedModel(query.model) || query.draft || query.text);
  return Boolean(query[SCHEMAS[kind].keys[0]]?.trim());
}
