import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import { findNearestTick, RecordingTransport } from "../../../assets/player/transports/recording.js";

const encodeBlock = (...frames) => deflateSync(JSON.stringify(frames)).toString("base64");

const ARCHIVE = {
  lesson: "mdp",
  initialQuery: { gamma: "1", step: "0" },
  sliderTicks: { gamma: ["0.5", "1"] },
  stepsPerBlock: 2,
  recordings: {
    1: {
      lastStep: 2,
      namedSteps: { end: 2 },
      blocks: [
        encodeBlock(
          [0, 0, 0, 1, [], ["title", "v = 1.0 + 2", "footer"]],
          [1, 0, 1, 1, [], [0, ["\n−3.5\n\n\n\n"], 0]],
          [1, 1, 1, 2, ["Note."], [3, "new", -2]],
        ),
        encodeBlock([2, 0, 0, 1, [], ["end"]]),
      ],
    },
    0.5: {
      lastStep: 4,
      namedSteps: {},
      blocks: [
        encodeBlock([0, 0, 0, 1, [], [0, ["\n\n\n\n\n7"], 0]], [1, 0, 0, 1, [], [0, 0, 0]]),
        encodeBlock([2, 0, 0, 1, [], [0]], [3, 0, 0, 1, [], [0]]),
        encodeBlock([4, 0, 0, 1, [], [0, "extra"]]),
      ],
    },
  },
};

async function fetchFrames(queries, priority = "interactive") {
  return (await Array.fromAsync(new RecordingTransport(ARCHIVE).fetchFrames("mdp", queries, priority))).flat();
}

for (const [description, query, expected] of [
  ["literals", { gamma: "1", step: "0" }, ["title", "v = 1.0 + 2", "footer"]],
  ["token edits of the previous frame", { gamma: "1", step: "1" }, ["title", "v = −3.5 + 2", "footer"]],
  ["moved lines of the previous frame", { gamma: "1", step: "1", beat: "1" }, ["footer", "new", "title"]],
  ["token edits of the reference recording", { gamma: "0.5", step: "0" }, ["title", "v = 1.0 + 7", "footer"]],
  ["lines of the reference recording", { gamma: "0.5", step: "1" }, ["title", "v = −3.5 + 2", "footer"]],
  ["frames beyond the reference block", { gamma: "0.5", step: "3" }, ["end"]],
  ["blocks beyond the reference recording", { gamma: "0.5", step: "4" }, ["end", "extra"]],
]) {
  test(`the decoder handles ${description}`, async () => {
    assert.deepEqual((await fetchFrames([query]))[0].lines, expected);
  });
}

test("a query resolves to the nearest recorded frame", async () => {
  const [frame] = await fetchFrames([{ gamma: "0.9", step: "1", beat: "5" }]);
  assert.deepEqual(frame.query, { gamma: "1", step: "1", beat: "1" });
  assert.partialDeepStrictEqual(frame, { lastStep: 2, substepCount: 1, duration: 2, nextTimeSlice: 0, diagnostics: ["Note."] });
});

test("named, excessive and invalid steps are resolved", async () => {
  const frames = await fetchFrames(["end", "9", "unknown"].map((step) => ({ gamma: "1", step })));
  assert.deepEqual(frames.map(({ query }) => query.step), ["2", "2", "0"]);
});

test("a prefetch stops at the first query for another recording", async () => {
  const frames = await fetchFrames(["1", "1", "0.5", "1"].map((gamma) => ({ gamma, step: "0" })), "prefetch");
  assert.equal(frames.length, 2);
});

test("findNearestTick returns the tick as it is spelled", () => {
  assert.deepEqual([-1, 0.4, 0.8, 2].map((value) => findNearestTick(["0", "0.50", "1"], value)), ["0", "0.50", "1", "1"]);
});
