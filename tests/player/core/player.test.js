import assert from "node:assert/strict";
import { test } from "node:test";

import { TIME_SLICE_KEY } from "../../../assets/player/core/frame-cache.js";
import { createFrame, createPlayer, flushPromises } from "../support.js";

async function openPlayer(query, renderFrame) {
  const { player, transport } = createPlayer(renderFrame);
  player.openLesson("mdp", query);
  await flushPromises();
  return { player, transport };
}

test("a cached frame is displayed synchronously, without a request", async () => {
  const { player, transport } = await openPlayer({ step: "1" });
  player.seek(2);
  assert.equal(player.isUpToDate, false);
  await flushPromises();
  player.seek(1);
  assert.deepEqual([player.isUpToDate, player.currentFrame.query, transport.requests.length], [true, { step: "1" }, 2]);
});

test("changes made during a request are coalesced into one request for the latest", async () => {
  const { player, transport } = await openPlayer({ gamma: "0" });
  const displayedGammas = [];
  player.on("frame", ({ query }) => displayedGammas.push(query.gamma));
  for (const gamma of ["0.1", "0.2", "0.3"]) player.changeParameters({ gamma });
  await flushPromises();
  assert.deepEqual(transport.requests.map(({ queries }) => queries[0].gamma), ["0", "0.1", "0.3"]);
  assert.deepEqual(displayedGammas, ["0.1", "0.3"]);
});

test("a change keeps the step, and keeps the last step as step=end", async () => {
  assert.equal((await openPlayer({ step: "5" })).player.buildQuery({ gamma: "1" }).step, "5");
  assert.equal((await openPlayer({ step: "end" })).player.buildQuery({ gamma: "1" }).step, "end");
});

test("a change of step resets the substep", async () => {
  const { player } = await openPlayer({ step: "5", beat: "2" });
  assert.deepEqual(player.buildQuery({ step: "6" }), { step: "6", beat: "0" });
});

test("a repeated edit moves after the other edits", () => {
  const { player } = createPlayer();
  player.openLesson("mdp", { "pi.0": "1", gamma: "1", "pi.1": "1" });
  assert.deepEqual(Object.keys(player.buildQuery({ "pi.0": "0", gamma: "0" })), ["gamma", "pi.1", "pi.0"]);
});

test("commands issued during loading run in order after the first frame", async () => {
  const { player } = createPlayer();
  const calls = [];
  player.openLesson("mdp", { step: "end" });
  player.runWhenReady(() => calls.push(player.step));
  player.runInOrder(() => calls.push("second"));
  assert.deepEqual(calls, []);
  await flushPromises();
  assert.deepEqual(calls, [100, "second"]);
});

test("a failed request restores the parameters and discards the queued commands", async (context) => {
  const { player, transport } = await openPlayer({ gamma: "1" });
  const [onError, command] = [context.mock.fn(), context.mock.fn()];
  player.on("error", onError);
  transport.renderFrame = () => Promise.reject(new Error("Failed."));
  player.changeParameters({ gamma: "0" });
  player.runWhenReady(command);
  await flushPromises();
  assert.deepEqual([player.isUpToDate, player.requestedParameters], [true, { gamma: "1", step: "0" }]);
  assert.deepEqual([onError.mock.callCount(), command.mock.callCount()], [1, 0]);
});

test("time slices are requested in the background until the frame is final", async () => {
  const renderFrame = (query) => createFrame(query, { nextTimeSlice: (Number(query[TIME_SLICE_KEY] ?? 0) + 1) % 3 });
  const { player, transport } = await openPlayer({}, renderFrame);
  assert.deepEqual(transport.requests.map(({ priority }) => priority), ["interactive", "background", "background"]);
  assert.equal(player.currentFrame.nextTimeSlice, 0);
});

test("a drag makes one request per animation frame", async () => {
  const { player, transport } = await openPlayer({ gamma: "0" });
  const callbacks = [];
  globalThis.requestAnimationFrame = (callback) => callbacks.push(callback);
  player.isDragging = true;
  for (const gamma of ["0.1", "0.2"]) player.changeParameters({ gamma });
  assert.equal(callbacks.length, 1);
  callbacks.pop()();
  assert.deepEqual(transport.requests.slice(1), [{ lesson: "mdp", queries: [{ gamma: "0.2", step: "0" }], priority: "drag" }]);
});
