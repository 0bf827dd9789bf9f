/** Test doubles for the engine and for Web Storage. */

import { FrameCache } from "../../assets/player/core/frame-cache.js";
import { Player } from "../../assets/player/core/player.js";

export const LAST_STEP = 100;

/** The frame for `query`, canonicalized as the engine does it: with a numeric `step`, and no `beat=0` or time slice. */
export function createFrame(query, fields = {}) {
  const step = query.step === "end" ? String(LAST_STEP) : (query.step ?? "0");
  const entries = Object.entries(query).filter(([key, value]) => key !== "time_slice" && !(key === "beat" && value === "0"));
  const defaults = { lines: [], lastStep: LAST_STEP, substepCount: 0, duration: 1, nextTimeSlice: 0, diagnostics: [], size: 1 };
  return { ...defaults, query: { ...Object.fromEntries(entries), step }, ...fields };
}

/** Records each request, and responds with one frame per batch. `renderFrame` may be asynchronous, and may throw. */
export class FakeTransport {
  requests = [];

  constructor(renderFrame = (query) => createFrame(query)) {
    this.renderFrame = renderFrame;
  }

  async *fetchFrames(lesson, queries, priority) {
    this.requests.push({ lesson, queries, priority });
    for (const query of queries) yield [await this.renderFrame(query)];
  }
}

export function createPlayer(renderFrame) {
  const transport = new FakeTransport(renderFrame);
  return { player: new Player(new FrameCache(transport)), transport };
}

/** Resolves after every pending promise callback has run. */
export const flushPromises = () => new Promise((resolve) => setImmediate(resolve));

/** Items are own enumerable properties, as in a browser. */
class FakeStorage {
  #quota = Infinity;

  setQuota(characterCount) {
    this.#quota = characterCount;
  }

  getItem(key) {
    return Object.hasOwn(this, key) ? this[key] : null;
  }

  setItem(key, value) {
    if (Object.values({ ...this, [key]: value }).join("").length > this.#quota) throw new Error("QuotaExceededError");
    this[key] = value;
  }

  removeItem(key) {
    delete this[key];
  }
}

/** Replace the global `window` with one whose storage is empty, and return it. */
export function installWindow() {
  globalThis.window = Object.assign(new EventTarget(), { localStorage: new FakeStorage(), sessionStorage: new FakeStorage() });
  return globalThis.window;
}
