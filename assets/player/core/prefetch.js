/** Prefetches the frames that the user is likely to request next, so that they display without a round trip. */

/** @import { Playback } from "./playback.js" */
/** @import { Player } from "./player.js" */
/** @import { Query } from "./types.js" */

const STEPS_AHEAD = 24;
const STEPS_BEHIND = 12;
const DRAG_THROTTLE_MS = 100;
// Limits for each side of a slider's value. More could evict the first frames fetched.
const MAX_TICKS_PER_SIDE = 100;
const MAX_CHARACTERS_PER_SIDE = 5e6;
/** Ticks opposite to the direction of a drag count as this many times farther away. */
const REVERSE_DISTANCE_FACTOR = 4;

export class Prefetcher {
  /** The hovered or focused slider. @type {HTMLInputElement | undefined} */
  #slider;
  #sliderValue = 0;
  /** The sign of the last change of `#sliderValue`. */
  #direction = 0;
  #isRunning = false;

  /** @param {Player} player @param {Playback} playback */
  constructor(player, playback) {
    this.player = player;
    this.playback = playback;
    player.on("up-to-date", () => this.#schedulePrefetch());
  }

  /** @param {HTMLInputElement | undefined} slider @param {number} value the slider's value under the pointer */
  setActiveSlider(slider, value = slider?.valueAsNumber ?? 0) {
    this.#direction = slider && slider === this.#slider ? Math.sign(value - this.#sliderValue) : 0;
    this.#slider = slider;
    this.#sliderValue = value;
    if (slider) this.#schedulePrefetch();
  }

  #schedulePrefetch() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    const { isDragging } = this.player;
    // Start at once when a touch begins, because browsers defer timers during a touch.
    if (isDragging && !this.#direction) void this.#runPrefetch();
    // A drag calls this on every animation frame, usually with nothing left to fetch.
    else setTimeout(() => void this.#runPrefetch(), isDragging ? DRAG_THROTTLE_MS : 0);
  }

  async #runPrefetch() {
    const { player } = this;
    try {
      for (let queries = this.#planQueries(); queries.length; queries = this.#planQueries()) {
        const receivedCount = await player.frameCache.prefetchFrames(player.requestedLesson, queries, () => player.refreshFrame());
        if (!receivedCount) break; // the engine is busy; the next input retries
      }
    } catch (error) {
      player.emit("prefetch-error", error);
    } finally {
      this.#isRunning = false;
    }
  }

  #planQueries() {
    const { isDragging, isUpToDate } = this.player;
    const slider = this.#slider;
    const tickQueries = slider?.isConnected && (isDragging || !this.playback.isPlaying) ? this.#planTickQueries(slider) : [];
    return tickQueries.length || isDragging || !isUpToDate ? tickQueries : this.#planStepQueries();
  }

  /** @param {HTMLInputElement} slider */
  #planTickQueries(slider) {
    const { player } = this;
    const scale = { min: Number(slider.min), max: Number(slider.max), tickInterval: getTickInterval(slider) };
    const ticksPerSide = Math.min(Math.floor(MAX_CHARACTERS_PER_SIDE / (player.currentFrame?.size ?? 1)), MAX_TICKS_PER_SIDE);
    const ticks = listNearbyTicks(scale, this.#sliderValue, this.#direction, ticksPerSide);
    return this.#filterUncached(ticks.map((tick) => player.buildQuery({ [slider.dataset.setting ?? ""]: `${tick}` })));
  }

  /** The steps around the current one, refilled in bulk once an inner window has a gap, then the remaining substeps. */
  #planStepQueries() {
    const { step, currentFrame } = this.player;
    if (!currentFrame) return [];
    const { query, lastStep, substepCount } = currentFrame;
    const findUncachedSteps = (/** @type {number} */ behindCount, /** @type {number} */ aheadCount) => {
      const steps = listNearbySteps(step, lastStep, behindCount, aheadCount);
      return this.#filterUncached(steps.map((nearbyStep) => ({ ...query, step: `${nearbyStep}`, beat: "0" })));
    };
    const substep = Number(query.beat ?? 0);
    const substepOffsets = listOffsets(Math.min(substepCount - substep, STEPS_AHEAD));
    const substepQueries = substepOffsets.map((offset) => ({ ...query, step: `${step}`, beat: `${substep + offset}` }));
    const needsRefill = findUncachedSteps(STEPS_BEHIND / 3, STEPS_AHEAD / 2).length > 0;
    return [...(needsRefill ? findUncachedSteps(STEPS_BEHIND, STEPS_AHEAD) : []), ...this.#filterUncached(substepQueries)];
  }

  /** @param {Query[]} queries */
  #filterUncached(queries) {
    return queries.filter((query) => !this.player.frameCache.getFrame(this.player.requestedLesson, query));
  }
}

/**
 * The ticks around `value`, nearest first, with a bias toward `direction`.
 * @param {{min: number, max: number, tickInterval: number}} scale
 * @param {number} value @param {number} direction −1, 0 or 1 @param {number} ticksPerSide
 */
export function listNearbyTicks({ min, max, tickInterval }, value, direction, ticksPerSide) {
  const ticks = [];
  for (let offset = -ticksPerSide; offset <= ticksPerSide; offset++) ticks.push(roundToTick(value + offset * tickInterval, tickInterval));
  const getDistance = (/** @type {number} */ tick) =>
    Math.abs(tick - value) * ((tick - value) * direction < 0 ? REVERSE_DISTANCE_FACTOR : 1);
  return ticks.filter((tick) => tick >= min && tick <= max).sort((a, b) => getDistance(a) - getDistance(b));
}

/**
 * The steps around `step` within 0 to `lastStep`, nearest first, alternating between later and earlier.
 * @param {number} step @param {number} lastStep @param {number} behindCount @param {number} aheadCount
 */
export function listNearbySteps(step, lastStep, behindCount, aheadCount) {
  return listOffsets(Math.max(behindCount, aheadCount))
    .flatMap((offset) => [offset <= aheadCount ? step + offset : -1, offset <= behindCount ? step - offset : -1])
    .filter((nearbyStep) => nearbyStep >= 0 && nearbyStep <= lastStep);
}

/** The nearest multiple of `tickInterval`, without floating-point noise. @param {number} value @param {number} tickInterval */
export const roundToTick = (value, tickInterval) => Number((Math.round(value / tickInterval) * tickInterval).toFixed(10));

/** @param {HTMLInputElement} slider */
export const getTickInterval = (slider) => Number(slider.dataset.tickInterval ?? 1);

/** The integers from 1 to `count`. @param {number} count */
const listOffsets = (count) => Array.from({ length: count }, (_, index) => index + 1);
