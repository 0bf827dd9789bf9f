/** Namespaced JSON values in Web Storage. A browser may deny access to it, and the page then works without it. */

const NAMESPACE = "bellmanlab.";
let lastIdTimestamp = 0;

class JsonStore {
  #areaName;

  /** By name, because reading `window.localStorage` can itself throw. @param {"localStorage" | "sessionStorage"} areaName */
  constructor(areaName) {
    this.#areaName = areaName;
  }

  /** @param {string} key @returns {any} null if the item is missing or unreadable */
  readItem(key) {
    try {
      return JSON.parse(window[this.#areaName].getItem(NAMESPACE + key) ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {string} key @param {unknown} value @returns {boolean} whether the write succeeded */
  writeItem(key, value) {
    try {
      window[this.#areaName].setItem(NAMESPACE + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  /** @param {string} key */
  removeItem(key) {
    if (this.listKeys(key).length) window[this.#areaName].removeItem(NAMESPACE + key);
  }

  /** @param {string} prefix @returns {string[]} sorted */
  listKeys(prefix) {
    try {
      const keys = Object.keys(window[this.#areaName]).filter((key) => key.startsWith(NAMESPACE + prefix));
      return keys.map((key) => key.slice(NAMESPACE.length)).sort();
    } catch {
      return [];
    }
  }

  /** Call `listener` when another tab changes a key with `prefix`. @param {string} prefix @param {(key: string) => void} listener */
  watchKeys(prefix, listener) {
    window.addEventListener("storage", ({ key }) => key?.startsWith(NAMESPACE + prefix) && listener(key.slice(NAMESPACE.length)));
  }
}

export const localStore = new JsonStore("localStorage");
export const sessionStore = new JsonStore("sessionStorage");

/** Ids sort by creation time. `crypto.randomUUID` requires HTTPS, which a classroom server lacks. */
export function createId() {
  lastIdTimestamp = Math.max(Date.now(), lastIdTimestamp + 1);
  return `${lastIdTimestamp}-${Math.random().toString(36).slice(2, 10)}`;
}
