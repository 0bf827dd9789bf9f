/**
 * The player's state: the requested parameters and the current frame. Input changes the former; the latter
 * follows synchronously from the cache, or after a request for the latest parameters.
 */

import { removeSideEffects, TIME_SLICE_KEY } from "./frame-cache.js";

/** @import { Priority } from "../transports/transport.js" */
/** @import { FrameCache } from "./frame-cache.js" */
/** @import { Frame, Query } from "./types.js" */
/**
 * Each event's payload.
 * @typedef {{
 *   "navigate": void,
 *   "open": void,
 *   "change": Query,
 *   "request": void,
 *   "frame": Frame,
 *   "up-to-date": Frame,
 *   "playback-change": void,
 *   "error": unknown,
 *   "prefetch-error": unknown,
 *   "reconnect": void,
 * }} PlayerEvents
 * "navigate" precedes "open" when the router changes the history entry. "request" follows every update of
 * `requestedParameters`. "frame" fires for every frame displayed, and "up-to-date" then for the requested one.
 */

const MAX_PENDING_QUERIES = 300;

/** A dotted key, such as `pi.3`, edits part of a parameter; the engine folds it into the link. @param {string} key */
export const isEditKey = (key) => key.includes(".");

export class Player extends EventTarget {
  requestedLesson = "";
  /** @type {Query} */
  requestedParameters = {};
  currentLesson = "";
  /** @type {Frame | undefined} */
  currentFrame;
  /** Whether `currentFrame` is the frame for `requestedParameters`. */
  isUpToDate = false;
  /** During a drag, `requestedParameters` is not canonicalized, so every move applies to the same base query. */
  isDragging = false;

  /** @type {(() => void)[]} */
  #queuedCommands = [];
  /** The queries requested since that of `currentFrame`, oldest first. @type {Query[]} */
  #pendingQueries = [];
  /** Whether at most the step and substep differ from the last up-to-date frame, so its timeline still applies. */
  #isTimelineKnown = false;
  /** At most one request per priority, so a click never waits behind a background request. @type {Set<Priority>} */
  #inFlightPriorities = new Set();
  #isRefreshScheduled = false;

  /** @param {FrameCache} frameCache */
  constructor(frameCache) {
    super();
    this.frameCache = frameCache;
  }

  /** The current step, or the requested one while its frame is loading. */
  get step() {
    return Number((this.isUpToDate ? this.currentFrame?.query : this.requestedParameters)?.step ?? 0);
  }

  /** @param {string} lesson @param {Query} query */
  openLesson(lesson, query) {
    this.requestedLesson = lesson;
    this.#isTimelineKnown = this.isUpToDate = false;
    this.requestedParameters = query;
    this.#pendingQueries = [];
    this.emit("open");
    this.#requestQuery(this.requestedParameters);
  }

  /** @param {Query} changes */
  changeParameters(changes) {
    const query = this.buildQuery(changes);
    this.#isTimelineKnown = false;
    this.emit("change", changes);
    this.#requestQuery(query);
  }

  /** Change only the position on the timeline. @param {number} step */
  seek(step, substep = 0) {
    this.#requestQuery({ ...this.requestedParameters, step: String(step), beat: String(substep) });
  }

  /** The query after `changes`. From the last step it requests the last step of the new timeline. @param {Query} changes */
  buildQuery(changes) {
    // The engine applies edits in key order, so a repeated edit moves to the end.
    const entries = Object.entries(this.requestedParameters).filter(([key]) => !(isEditKey(key) && key in changes));
    const baseQuery = Object.fromEntries(entries);
    if ("step" in changes) return { ...baseQuery, beat: "0", ...changes };
    const isAtEnd = this.#isTimelineKnown && this.step === this.currentFrame?.lastStep;
    return { ...baseQuery, ...(isAtEnd && { step: "end" }), ...changes };
  }

  /** Run `command` once the timeline is known, so that input during loading is not lost. @param {() => void} command */
  runWhenReady(command) {
    this.#queuedCommands.push(command);
    this.#flushCommands();
  }

  /** Run `command` now, or after the commands that are already queued. @param {() => void} command */
  runInOrder(command) {
    if (this.#queuedCommands.length || !this.currentFrame) this.#queuedCommands.push(command);
    else command();
  }

  /** Run `command` once every pending edit has been applied and saved. @param {() => void} command */
  runAfterEdits(command) {
    if (Object.keys(this.requestedParameters).some(isEditKey) && !this.isUpToDate) this.runWhenReady(command);
    else command();
  }

  /** Discard the queued commands, because the page that they were meant for is gone. */
  clearCommands() {
    this.#queuedCommands = [];
  }

  /** End any drag, and resolve `requestedParameters` again. */
  endDrag() {
    this.isDragging = false;
    this.isUpToDate = false;
    this.refreshFrame();
  }

  /** Bring `currentFrame` up to date. During a drag this is throttled to once per animation frame. */
  refreshFrame() {
    if (!this.isDragging) return this.#updateFrame();
    if (this.#isRefreshScheduled) return;
    this.#isRefreshScheduled = true;
    requestAnimationFrame(() => {
      this.#isRefreshScheduled = false;
      this.#updateFrame();
    });
  }

  /** @template {keyof PlayerEvents} Type @param {Type} type @param {PlayerEvents[Type]} [detail] */
  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @template {keyof PlayerEvents} Type @param {Type} type @param {(detail: PlayerEvents[Type]) => void} listener */
  on(type, listener) {
    this.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /** @param {Query} query */
  #requestQuery(query) {
    this.requestedParameters = query;
    this.#pendingQueries = [...this.#pendingQueries.slice(-MAX_PENDING_QUERIES), query];
    this.isUpToDate = false;
    this.emit("request");
    this.refreshFrame();
  }

  #updateFrame() {
    const frame = this.frameCache.getFrame(this.requestedLesson, this.requestedParameters);
    if (frame && !(this.isUpToDate && frame === this.currentFrame)) this.#commitFrame(frame);
    else if (!frame && !this.isUpToDate) this.#handleCacheMiss();
    if (this.isUpToDate && this.currentFrame?.nextTimeSlice) {
      const query = { ...this.requestedParameters, [TIME_SLICE_KEY]: String(this.currentFrame.nextTimeSlice) };
      void this.#loadFrame("background", query);
    }
  }

  /** Load the requested frame. Meanwhile, display the most recent pending query whose frame is cached. */
  #handleCacheMiss() {
    const { frameCache, requestedLesson, requestedParameters } = this;
    if (!this.isDragging) void this.#loadFrame("interactive", requestedParameters);
    else if (!frameCache.isImminent(requestedParameters)) void this.#loadFrame("drag", requestedParameters);
    const cachedIndex = this.#pendingQueries.findLastIndex((query) => frameCache.getFrame(requestedLesson, query));
    const cachedQuery = this.#pendingQueries.splice(0, cachedIndex + 1).pop();
    const frame = cachedQuery && frameCache.getFrame(requestedLesson, cachedQuery);
    if (frame) this.#displayFrame(frame);
  }

  /** Display `frame` as the result for `requestedParameters`. @param {Frame} frame */
  #commitFrame(frame) {
    this.isUpToDate = this.#isTimelineKnown = true;
    this.#pendingQueries = [];
    if (!this.isDragging) this.requestedParameters = frame.query;
    this.#displayFrame(frame);
    this.emit("up-to-date", frame);
    this.#flushCommands();
  }

  /** @param {Frame} frame */
  #displayFrame(frame) {
    this.currentFrame = frame;
    this.currentLesson = this.requestedLesson;
    this.emit("frame", frame);
  }

  #flushCommands() {
    while (this.#isTimelineKnown && this.#queuedCommands.length) this.#queuedCommands.shift()?.();
  }

  /** @param {Priority} priority @param {Query} query */
  async #loadFrame(priority, query) {
    if (this.#inFlightPriorities.has(priority)) return;
    const { requestedParameters } = this;
    this.#inFlightPriorities.add(priority);
    try {
      await this.frameCache.loadFrame(this.requestedLesson, query, priority);
    } catch (error) {
      this.emit("error", error);
      if (requestedParameters === this.requestedParameters) return this.#rollBackRequest();
    } finally {
      this.#inFlightPriorities.delete(priority);
    }
    this.refreshFrame();
  }

  /** After a failed request, restore the parameters of `currentFrame`, so that the controls agree with it. */
  #rollBackRequest() {
    this.clearCommands();
    if (!this.currentFrame) return;
    this.requestedLesson = this.currentLesson;
    this.requestedParameters = this.currentFrame.query;
    this.#commitFrame(removeSideEffects(this.currentFrame));
  }
}
