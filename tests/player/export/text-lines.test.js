import assert from "node:assert/strict";
import { test } from "node:test";

import { isIntersecting, TextLines } from "../../../assets/player/export/text-lines.js";

const CHARACTER_WIDTH = 10;
const LINE_HEIGHT = 20;
const ASCENT = 15;

/** Strings stand in for text nodes and blocks, which are compared only by identity. */
function layOutSegments(...segments) {
  const textLines = new TextLines();
  for (const { text, left, top = 0, node = "text", block = "paragraph" } of segments) {
    const rect = { left, right: left + CHARACTER_WIDTH * text.length, top, bottom: top + LINE_HEIGHT };
    textLines.addSegment(text, {}, { node, block, rect, baseline: top + ASCENT });
  }
  return textLines.lines;
}

const listSpanTexts = (lines) => lines.map(({ spans }) => spans.map(({ text }) => text));

test("the segments of a text node form one span per line", () => {
  const lines = layOutSegments({ text: "a", left: 5 }, { text: " ", left: 15 }, { text: "b", left: 25 }, { text: "c", left: 5, top: 20 });
  assert.deepEqual(listSpanTexts(lines), [["a b"], ["c"]]);
  assert.deepEqual(lines.map(({ x, y }) => [x, y]), [[5, 15], [5, 35]]);
});

test("a subscript and a margin become relative offsets", () => {
  const [{ spans }] = layOutSegments(
    { text: "G", left: 0 },
    { text: "t", left: 10, top: 4, node: "subscript" },
    { text: "=", left: 26, node: "operator" },
  );
  assert.deepEqual(spans.map(({ attributes }) => [attributes.dx, attributes.dy]), [[undefined, undefined], [undefined, 4], [6, -4]]);
});

test("another block, or an overlap, starts a new line", () => {
  assert.deepEqual(listSpanTexts(layOutSegments({ text: "a", left: 0 }, { text: "b", left: 10, block: "cell" })), [["a"], ["b"]]);
  assert.deepEqual(listSpanTexts(layOutSegments({ text: "a", left: 0 }, { text: "b", left: 5 })), [["a"], ["b"]]);
});

test("rectangles that touch intersect", () => {
  const createSquare = (left, top) => ({ left, top, right: left + 10, bottom: top + 10 });
  const results = [[10, 10], [11, 0], [0, -11]].map((corner) => isIntersecting(createSquare(0, 0), createSquare(...corner)));
  assert.deepEqual(results, [true, false, false]);
});
