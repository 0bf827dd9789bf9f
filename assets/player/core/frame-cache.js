/** A size-bounded FIFO cache of frames, keyed by lesson and query, in front of a transport. */

/** @import { Priority, Transport } from "../transports/transport.js" */
/** @import { Frame, Query } from "./types.js" */

export const MAX_CACHE_CHARACTERS = 40e6;
/** The query key that selects a time slice of a long computation. It is not part of a frame's identity. */
export const TIME_SLICE_KEY = "time_slice";

const MIN_INTERNED_LENGTH = 80;
const MAX_INTERNED_VALUES = 300;
/** A frame within this many batches of a running prefetch arrives sooner than a new request would. */
const IMMINENT_BATCH_COUNT = 5;

export class FrameCache {
  /** @type {Map<string, Frame>} */
  #frames = new Map();
  #characterCount = 0;
  /** @type {Map<string, string>} */
  #internedIds = new Map();
  #nextInternedId = 0;
  /** @type {Query[]} */
  #imminentQueries = [];
  #transport;

  /** @param {Transport} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /** @param {string} lesson @param {Query} query */
  getFrame(lesson, query) {
    return this.#frames.get(this.#buildKey(lesson, query));
  }

  /** Fetch a frame without caching it. @param {string} lesson @param {Query} query @param {Priority} priority */
  async fetchFrame(lesson, query, priority = "interactive") {
    const frames = [];
    for await (const batch of this.#transport.fetchFrames(lesson, [query], priority)) frames.push(...batch);
    return frames[0];
  }

  /** Fetch a frame into the cache. @param {string} lesson @param {Query} query @param {Priority} priority */
  async loadFrame(lesson, query, priority) {
    this.#addFrame(lesson, query, await this.fetchFrame(lesson, query, priority));
  }

  /**
   * Fetch frames into the cache at the lowest priority.
   * @param {string} lesson @param {Query[]} queries @param {() => void} onProgress runs after each batch
   * @returns {Promise<number>} how many of `queries` the transport answered
   */
  async prefetchFrames(lesson, queries, onProgress) {
    let receivedCount = 0;
    try {
      for await (const batch of this.#transport.fetchFrames(lesson, queries, "prefetch")) {
        for (const frame of batch) this.#addFrame(lesson, queries[receivedCount++], frame);
        this.#imminentQueries = queries.slice(receivedCount, receivedCount + IMMINENT_BATCH_COUNT * batch.length);
        onProgress();
      }
    } finally {
      // A drag may be waiting for frames that the transport will now never deliver.
      if (this.#imminentQueries.splice(0).length) onProgress();
    }
    return receivedCount;
  }

  /** Whether the running prefetch is about to deliver the frame for `query`. @param {Query} query */
  isImminent(query) {
    const key = this.#buildKey("", query);
    return this.#imminentQueries.some((imminentQuery) => this.#buildKey("", imminentQuery) === key);
  }

  /** Cache a frame under every query that resolves to it. @param {string} lesson @param {Query} query @param {Frame} frame */
  #addFrame(lesson, query, frame) {
    const canonicalFrame = removeSideEffects(frame);
    this.#setEntry(lesson, frame.query, canonicalFrame);
    if (Number(frame.query.step) === frame.lastStep) this.#setEntry(lesson, { ...frame.query, step: "end" }, canonicalFrame);
    this.#setEntry(lesson, query, frame);
  }

  /** @param {string} lesson @param {Query} query @param {Frame} frame */
  #setEntry(lesson, query, frame) {
    const key = this.#buildKey(lesson, query);
    // A prefetched first time slice can arrive after a later one.
    const cachedFrame = this.#frames.get(key);
    if (cachedFrame && getProgress(cachedFrame) > getProgress(frame)) return;
    this.#deleteEntry(key);
    while (this.#characterCount > MAX_CACHE_CHARACTERS) this.#deleteEntry(this.#frames.keys().next().value ?? "");
    this.#frames.set(key, frame);
    this.#characterCount += frame.size;
  }

  /** @param {string} key */
  #deleteEntry(key) {
    this.#characterCount -= this.#frames.get(key)?.size ?? 0;
    this.#frames.delete(key);
  }

  /** @param {string} lesson @param {Query} query */
  #buildKey(lesson, query) {
    const names = Object.keys(query).filter((name) => name !== TIME_SLICE_KEY && !(name === "beat" && query[name] === "0"));
    return JSON.stringify([lesson, names.sort().map((name) => [name, this.#internValue(query[name])])]);
  }

  /** Replace a long value with a short id: copying a whole model into every key would be slow. @param {string} value */
  #internValue(value) {
    if (value.length < MIN_INTERNED_LENGTH) return value;
    if (!this.#internedIds.has(value)) {
      if (this.#internedIds.size > MAX_INTERNED_VALUES) this.#internedIds.clear();
      this.#internedIds.set(value, `\0${this.#nextInternedId++}`);
    }
    return this.#internedIds.get(value);
  }
}

/** @param {Frame} frame */
const getProgress = (frame) => frame.nextTimeSlice || Infinity;

/**
 * The frame as its canonical query renders it. Diagnostics and library updates belong to the original request only.
 * @param {Frame} frame @returns {Frame}
 */
export function removeSideEffects(frame) {
  const hasSideEffects = frame.diagnostics.length || Object.keys(frame.libraryUpdates ?? {}).length;
  return hasSideEffects ? { ...frame, diagnostics: [], libraryUpdates: {} } : frame;
}
