/** Keeps the URL in sync with the current frame, and restores each lesson's last query when it is reopened. */

import { findTarget } from "../core/dom.js";
import { sessionStore } from "../storage/web-storage.js";
import { ConnectionError } from "../transports/transport.js";
import { SessionHistory } from "./history.js";
import { formatLink, parseLink } from "./links.js";

/** @import { App } from "../core/app.js" */
/** @import { Query } from "../core/types.js" */
/** @import { DocumentIds } from "../storage/autosave.js" */
/** @import { RecoveredEdits } from "../storage/journal.js" */
/** @import { EntryState } from "./history.js" */

/** Browsers reject more than about ten history writes per second. */
const MIN_WRITE_INTERVAL_MS = 120;
/** Long URLs are written less often, since a large model's takes several animation frames. */
const URL_CHARACTERS_PER_MS = 400;
/** The key of the query for lessons that have no last query of their own. */
const FALLBACK_LESSON = "*";

const INCOMPLETE_URL_MESSAGE =
  "This address lacks part of its scene, which was too long for it. Use “Copy link” to send such a scene as a file.";

export class Router {
  /** The current history entry's state. Other components add to it, from "navigate" on. @type {EntryState} */
  entryState = {};
  /** A hook that may rewrite a query before it opens. @type {(lesson: string, query: Query) => Query} */
  transformQuery = (lesson, query) => query;

  /** By lesson. @type {Record<string, Query>} */
  #lastQueries = sessionStore.readItem("lessons") ?? {};
  /** By lesson. @type {Record<string, DocumentIds | undefined>} */
  #lastDocumentIds = sessionStore.readItem("documentIds") ?? {};
  #writeTimerId = 0;
  #isEntryStale = false;
  #isNotifyingHost = false;

  /** @param {App} app @param {URL} baseUrl */
  constructor(app, baseUrl) {
    const { root, player, statusBar } = app;
    this.app = app;
    this.baseUrl = baseUrl;
    this.history = new SessionHistory(baseUrl);
    // Not during a drag, where each write would drop an animation frame.
    player.on("up-to-date", () => player.isDragging || this.#scheduleEntryWrite());
    player.on("error", (error) => {
      if (player.currentFrame || !player.requestedLesson || error instanceof ConnectionError) return;
      this.openLink("./"); // there is no frame to fall back to
      statusBar.showError(error);
    });
    window.addEventListener("popstate", () => this.#isNotifyingHost || this.#openHistoryEntry());
    window.addEventListener("beforeunload", () => this.#flushEntry());
    root.addEventListener("click", (event) => {
      const anchor = findTarget(event, "a[href]:not([download], [target])");
      if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      const link = anchor.getAttribute("href") ?? "";
      player.runInOrder(() => this.openLink(link));
    });
  }

  /** The link to the current frame. */
  get currentLink() {
    const { currentLesson, currentFrame } = this.app.player;
    return formatLink(currentLesson, currentFrame?.query ?? {});
  }

  /** @param {RecoveredEdits} [recoveredEdits] the documents that this tab was editing before a reload */
  openInitialPage(recoveredEdits) {
    // Streamlit has already replaced the URL if it does not know the page.
    const originalUrl = new URL(performance.getEntriesByType("navigation")[0]?.name ?? location.href);
    this.#openHistoryEntry(originalUrl.pathname === location.pathname ? location : originalUrl, recoveredEdits);
  }

  /** Navigate to `link`. A lesson's link without a query opens that lesson's last query. @param {string} link */
  openLink(link) {
    this.app.player.runAfterEdits(() => {
      const [lesson, query] = parseLink(link);
      this.#flushEntry();
      if (Object.keys(query).length || ["", "tours"].includes(lesson)) return this.#openPage(lesson, query, {}, true);
      const key = Object.hasOwn(this.#lastQueries, lesson) ? lesson : FALLBACK_LESSON;
      this.#openPage(lesson, this.#lastQueries[key] ?? {}, { documentIds: { ...this.#lastDocumentIds[key] } }, true);
    });
  }

  /**
   * Make every other lesson open on `query`, unless its last query has the same documents and `data` parameter.
   * @param {Query} query @param {DocumentIds} documentIds
   */
  setFallbackQuery(query, documentIds) {
    const idEntries = Object.entries(documentIds);
    for (const [lesson, lastQuery] of Object.entries(this.#lastQueries)) {
      const lastIds = new Map(Object.entries(this.#lastDocumentIds[lesson] ?? {}));
      const hasSameDocuments = idEntries.length && idEntries.every(([kind, id]) => lastIds.get(kind) === id);
      const isReusable = hasSameDocuments && (lastQuery.data ?? "") === (query.data ?? "");
      if (!isReusable && lesson !== this.app.player.requestedLesson) delete this.#lastQueries[lesson];
    }
    this.#lastQueries[FALLBACK_LESSON] = query;
    this.#lastDocumentIds[FALLBACK_LESSON] = documentIds;
    this.#saveLastQueries();
  }

  /** @param {URL | Location} url @param {RecoveredEdits} [recoveredEdits] */
  #openHistoryEntry(url = location, recoveredEdits = undefined) {
    const { lesson, query, state, isIncomplete } = this.history.readEntry(url);
    if (recoveredEdits?.lesson === lesson && history.state) state.documentIds = recoveredEdits.documentIds;
    this.app.player.clearCommands();
    this.#openPage(lesson, query, state);
    if (isIncomplete) this.app.statusBar.showMessage(INCOMPLETE_URL_MESSAGE);
  }

  /** @param {string} lesson @param {Query} query @param {EntryState} state */
  #openPage(lesson, query, state, isNewEntry = false) {
    const { player, playback, statusBar } = this.app;
    this.entryState = state;
    this.#isEntryStale = false; // the current frame belongs to the previous entry
    player.emit("navigate");
    const transformedQuery = this.transformQuery(lesson, query);
    // Push first: a cached frame opens synchronously, and a queued command may then navigate again.
    if (isNewEntry) this.history.writeEntry("push", lesson, transformedQuery, state);
    if (isNewEntry && lesson !== player.requestedLesson) this.#notifyHost();
    playback.pause();
    statusBar.clearMessage();
    player.openLesson(lesson, transformedQuery);
  }

  /** Streamlit detects a page change by "popstate". */
  #notifyHost() {
    this.#isNotifyingHost = true;
    window.dispatchEvent(new PopStateEvent("popstate"));
    this.#isNotifyingHost = false;
  }

  /** The write is deferred, since it would delay the paint. */
  #scheduleEntryWrite() {
    const { currentLesson, currentFrame } = this.app.player;
    if (currentFrame) this.#lastQueries[currentLesson] = currentFrame.query;
    this.#lastDocumentIds[currentLesson] = this.entryState.documentIds;
    this.#isEntryStale = true;
    if (this.#writeTimerId) return;
    this.#writeTimerId = setTimeout(() => {
      this.#writeTimerId = 0;
      this.#flushEntry();
    }, Math.max(MIN_WRITE_INTERVAL_MS, location.href.length / URL_CHARACTERS_PER_MS));
  }

  #flushEntry() {
    const { currentLesson, currentFrame } = this.app.player;
    const wasStale = this.#isEntryStale;
    this.#isEntryStale = false;
    if (!currentFrame || !wasStale) return;
    this.#saveLastQueries();
    this.history.writeEntry("replace", currentLesson, currentFrame.query, this.entryState);
  }

  #saveLastQueries() {
    sessionStore.writeItem("documentIds", this.#lastDocumentIds);
    sessionStore.writeItem("lessons", this.#lastQueries);
  }
}
