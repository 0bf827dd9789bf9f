import assert from "node:assert/strict";
import { test } from "node:test";

import { listNearbySteps, listNearbyTicks, Prefetcher, roundToTick } from "../../../assets/player/core/prefetch.js";
import { createPlayer, flushPromises } from "../support.js";

const SCALE = { min: 0, max: 1, tickInterval: 0.1 };

async function openPrefetcher(context, query) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { player, transport } = createPlayer();
  const prefetcher = new Prefetcher(player, { isPlaying: false });
  /** Run the scheduled prefetch, and return the values of `key` that it requested. */
  async function collectPrefetchedValues(key) {
    await flushPromises();
    transport.requests.length = 0;
    context.mock.timers.tick(0);
    await flushPromises();
    return transport.requests.flatMap(({ queries }) => queries.flatMap((prefetched) => Number(prefetched[key])));
  }
  player.openLesson("mdp", query);
  return { player, prefetcher, collectPrefetchedValues };
}

test("roundToTick has no floating-point noise", () => {
  assert.deepEqual([roundToTick(0.29, 0.1), roundToTick(0.574, 0.01), roundToTick(12, 5)], [0.3, 0.57, 10]);
});

test("ticks are ordered by distance and limited to the slider's range", () => {
  assert.deepEqual(listNearbyTicks(SCALE, 0.88, 0, 3), [0.9, 0.8, 1, 0.7, 0.6]);
});

test("ticks in the direction of a drag come first", () => {
  assert.deepEqual(listNearbyTicks(SCALE, 0.5, 1, 2), [0.5, 0.6, 0.7, 0.4, 0.3]);
  assert.deepEqual(listNearbyTicks(SCALE, 0.5, -1, 2), [0.5, 0.4, 0.3, 0.6, 0.7]);
});

test("steps alternate around the current one and stay on the timeline", () => {
  assert.deepEqual(listNearbySteps(5, 100, 2, 4), [6, 4, 7, 3, 8, 9]);
  assert.deepEqual(listNearbySteps(1, 3, 4, 4), [2, 0, 3]);
  assert.deepEqual(listNearbySteps(0, 0, 4, 4), []);
});

test("steps are refilled only when fewer than twelve ahead are cached", async (context) => {
  const { player, collectPrefetchedValues } = await openPrefetcher(context, { step: "0" });
  assert.deepEqual(await collectPrefetchedValues("step"), Array.from({ length: 24 }, (_, index) => index + 1));
  player.seek(12);
  assert.deepEqual(await collectPrefetchedValues("step"), []);
  player.seek(13);
  assert.deepEqual(await collectPrefetchedValues("step"), Array.from({ length: 13 }, (_, index) => index + 25));
});

test("an active slider prefetches its uncached ticks", async (context) => {
  const { prefetcher, collectPrefetchedValues } = await openPrefetcher(context, { gamma: "1" });
  await collectPrefetchedValues("step");
  const dataset = { setting: "gamma", tickInterval: "0.25" };
  prefetcher.setActiveSlider({ isConnected: true, min: "0", max: "1", valueAsNumber: 1, dataset });
  assert.deepEqual(await collectPrefetchedValues("gamma"), [0.75, 0.5, 0.25, 0]);
});
