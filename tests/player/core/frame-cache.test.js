import assert from "node:assert/strict";
import { test } from "node:test";

import { FrameCache, MAX_CACHE_CHARACTERS, TIME_SLICE_KEY } from "../../../assets/player/core/frame-cache.js";
import { createFrame, FakeTransport, LAST_STEP } from "../support.js";

async function loadIntoCache(queries, renderFrame) {
  const cache = new FrameCache(new FakeTransport(renderFrame));
  for (const query of queries) await cache.loadFrame("mdp", query, "interactive");
  return cache;
}

test("a key ignores parameter order, substep 0 and the time slice", async () => {
  const cache = await loadIntoCache([{ gamma: "1", step: "2" }]);
  assert.ok(cache.getFrame("mdp", { step: "2", beat: "0", gamma: "1", [TIME_SLICE_KEY]: "3" }));
  assert.equal(cache.getFrame("mdp", { gamma: "1", step: "2", beat: "1" }), undefined);
  assert.equal(cache.getFrame("returns", { gamma: "1", step: "2" }), undefined);
});

test("long values that differ in one character have different keys", async () => {
  const prefix = "x".repeat(500);
  const cache = await loadIntoCache([{ model: `${prefix}a` }]);
  assert.ok(cache.getFrame("mdp", { model: `${prefix}a` }));
  assert.equal(cache.getFrame("mdp", { model: `${prefix}b` }), undefined);
});

test("resetting the table of interned values never returns another query's frame", async () => {
  const queries = Array.from({ length: 700 }, (_, index) => ({ model: String(index).padStart(100, "x") }));
  const cache = await loadIntoCache(queries);
  assert.ok(cache.getFrame("mdp", queries.at(-1)));
  for (const query of queries) assert.ok([undefined, query.model].includes(cache.getFrame("mdp", query)?.query.model));
});

test("only the last step is also cached as step=end", async () => {
  const cache = await loadIntoCache([{ gamma: "1", step: `${LAST_STEP}` }, { gamma: "0", step: "5" }]);
  assert.equal(cache.getFrame("mdp", { gamma: "1", step: "end" }).query.step, `${LAST_STEP}`);
  assert.equal(cache.getFrame("mdp", { gamma: "0", step: "end" }), undefined);
});

test("the canonical query has neither the diagnostics nor the library updates of the original", async () => {
  const sideEffects = { diagnostics: ["Invalid γ."], libraryUpdates: { models: { actions: ["save"], name: "A" } } };
  const cache = await loadIntoCache([{ gamma: "2" }], () => createFrame({ gamma: "1" }, sideEffects));
  assert.partialDeepStrictEqual(cache.getFrame("mdp", { gamma: "2" }), sideEffects);
  const { diagnostics, libraryUpdates } = cache.getFrame("mdp", { gamma: "1", step: "0" });
  assert.deepEqual([diagnostics, libraryUpdates], [[], {}]);
});

for (const [arrivalOrder, expected] of [[[1, 2, 0], 0], [[0, 1], 0], [[3, 1], 3], [[1, 3], 3]]) {
  test(`of time slices ${arrivalOrder}, the cache keeps the most advanced`, async () => {
    const remaining = [...arrivalOrder];
    const queries = arrivalOrder.map(() => ({ gamma: "1" }));
    const cache = await loadIntoCache(queries, (query) => createFrame(query, { nextTimeSlice: remaining.shift() }));
    assert.equal(cache.getFrame("mdp", { gamma: "1" }).nextTimeSlice, expected);
  });
}

test("the oldest frames are evicted above the size limit", async () => {
  const queries = ["0", "1", "2", "3", "4"].map((step) => ({ step }));
  const cache = await loadIntoCache(queries, (query) => createFrame(query, { size: MAX_CACHE_CHARACTERS / 2 }));
  assert.deepEqual(queries.map((query) => Boolean(cache.getFrame("mdp", query))), [false, false, true, true, true]);
});

test("fetchFrame does not cache", async () => {
  const cache = new FrameCache(new FakeTransport());
  assert.equal((await cache.fetchFrame("mdp", { step: "1" })).query.step, "1");
  assert.equal(cache.getFrame("mdp", { step: "1" }), undefined);
});

test("the next five batches of a prefetch are imminent until it ends early", async () => {
  const queries = Array.from({ length: 10 }, (_, step) => ({ step: `${step}` }));
  const cache = new FrameCache({
    async *fetchFrames() {
      yield [createFrame(queries[0])];
    },
  });
  const imminentSteps = [];
  const recordImminentSteps = () => imminentSteps.push(queries.filter((query) => cache.isImminent(query)).map(({ step }) => step));
  assert.equal(await cache.prefetchFrames("mdp", queries, recordImminentSteps), 1);
  assert.deepEqual(imminentSteps, [["1", "2", "3", "4", "5"], []]);
});
