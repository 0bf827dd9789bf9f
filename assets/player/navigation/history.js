/** The session history: one entry per navigation, with the query in its URL and everything else in its state. */

import { formatLink, isLongValue, parseLink } from "./links.js";

/** @import { Query } from "../core/types.js" */
/** @import { DocumentIds } from "../storage/autosave.js" */
/**
 * Browsers persist this across reloads, so its keys must not change.
 * @typedef {object} EntryState
 * @property {DocumentIds} [documentIds]
 * @property {{id: string, index: number} | null} [tourPosition]
 * @property {Query} [overflow] the values that did not fit in the URL
 */

const MAX_URL_LENGTH = 2_000_000; // above this, Chromium discards a URL without an error

export class SessionHistory {
  #nativeMethods = { push: history.pushState.bind(history), replace: history.replaceState.bind(history) };

  /** @param {URL} baseUrl */
  constructor(baseUrl) {
    this.baseUrl = baseUrl;
    // When a rerun finishes late, Streamlit would overwrite the entry, losing the fragment and the state.
    history.pushState = history.replaceState = () => {};
  }

  /** @param {"push" | "replace"} method @param {string} lesson @param {Query} query @param {EntryState} state */
  writeEntry(method, lesson, query, state) {
    const writeState = this.#nativeMethods[method];
    const url = this.baseUrl.href + formatLink(lesson, query);
    try {
      if (url.length <= MAX_URL_LENGTH) return writeState(state, "", url);
    } catch {
      // Firefox throws above 1 MiB.
    }
    const { long = [], short = [] } = Object.groupBy(Object.entries(query), ([, value]) => (isLongValue(value) ? "long" : "short"));
    const omitted = long.map(([key]) => key).join(" ");
    const link = formatLink(lesson, { ...Object.fromEntries(short), ...(omitted && { omitted }) });
    writeState({ ...state, overflow: Object.fromEntries(long) }, "", this.baseUrl.href + link);
  }

  /** `isIncomplete` is true for a URL with omitted values that was copied to another tab. @param {URL | Location} url */
  readEntry({ pathname, search, hash }) {
    const [lesson, { omitted, ...query }] = parseLink(pathname.slice(this.baseUrl.pathname.length) + search + hash);
    /** @type {EntryState} */
    const { overflow, ...state } = history.state ?? {};
    return { lesson, query: { ...query, ...overflow }, state, isIncomplete: Boolean(omitted) && !overflow };
  }
}
