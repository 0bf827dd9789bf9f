/** Formats and parses links. sim/runtime/links.py implements the same format. */

/** @import { Query } from "../core/types.js" */

/** A longer value goes in the fragment, which is not subject to servers' URL limits. */
const MAX_SEARCH_VALUE_LENGTH = 1500;

/** A link relative to the app's base URL. @param {string} lesson @param {Query} query */
export function formatLink(lesson, query) {
  const formatComponent = (/** @type {string} */ prefix, /** @type {boolean} */ isFragment) => {
    const entries = Object.entries(query).filter(([, value]) => isLongValue(value) === isFragment);
    return entries.length ? prefix + new URLSearchParams(entries) : "";
  };
  return (lesson || "./") + formatComponent("?", false) + formatComponent("#", true);
}

/**
 * The inverse of `formatLink`. It avoids `new URL`, which throws in Firefox above 1 MiB.
 * @param {string} link @returns {[lesson: string, query: Query]}
 */
export function parseLink(link) {
  const [, path, search, fragment] = /** @type {RegExpMatchArray} */ (link.match(/^(?:\.\/)?([^?#]*)\??([^#]*)#?(.*)$/s));
  const entries = [...new URLSearchParams(search), ...new URLSearchParams(fragment.includes("=") ? fragment : "")];
  return [path.replace(/\/$/, ""), Object.fromEntries(entries)];
}

/** Whether `value` belongs in the fragment. @param {string} value */
export function isLongValue(value) {
  return value.length > MAX_SEARCH_VALUE_LENGTH || encodeURIComponent(value.toWellFormed()).length > MAX_SEARCH_VALUE_LENGTH;
}
