import assert from "node:assert/strict";
import { test } from "node:test";

import { Playback, STEP_DURATION_MS } from "../../../assets/player/core/playback.js";
import { createFrame, createPlayer, flushPromises } from "../support.js";

/** A timeline of steps 0 to 2, where each step after 0 has one substep. `positions` logs each "step.substep". */
async function openPlayback(context, step) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { player } = createPlayer((query) => createFrame(query, { lastStep: 2, substepCount: query.step === "0" ? 0 : 1 }));
  const playback = new Playback(player);
  player.openLesson("mdp", { step });
  await flushPromises();
  const positions = [];
  player.on("up-to-date", ({ query }) => positions.push(`${query.step}.${query.beat ?? 0}`));
  async function runTimers() {
    for (let count = 0; count < 8; count++) {
      await flushPromises();
      context.mock.timers.tick(STEP_DURATION_MS);
    }
  }
  return { playback, positions, runTimers };
}

test("playback visits every substep and pauses at the end", async (context) => {
  const { playback, positions, runTimers } = await openPlayback(context, "0");
  playback.play();
  await runTimers();
  assert.deepEqual([positions, playback.isPlaying], [["1.0", "1.1", "2.0", "2.1"], false]);
});

test("fast playback skips substeps, and restarts from the last step", async (context) => {
  const { playback, positions, runTimers } = await openPlayback(context, "2");
  playback.setSpeed(4);
  playback.toggle();
  await runTimers();
  assert.deepEqual(positions, ["0.0", "1.0", "2.0"]);
});

for (const [step, direction, expected] of [["0", 1, ["1.0", "1.1"]], ["2", -1, ["1.0"]], ["2", 1, []], ["0", -1, []]]) {
  test(`moving by ${direction} from step ${step} visits [${expected}]`, async (context) => {
    const { playback, positions, runTimers } = await openPlayback(context, step);
    playback.moveStep(direction);
    await runTimers();
    assert.deepEqual(positions, expected);
  });
}

test("an intercepted step does not seek", async (context) => {
  const { playback, positions, runTimers } = await openPlayback(context, "0");
  playback.interceptStep = () => true;
  playback.moveStep(1);
  await runTimers();
  assert.deepEqual(positions, []);
});
