import assert from "node:assert/strict";
import { test } from "node:test";

import { formatLink, isLongValue, parseLink } from "../../../assets/player/navigation/links.js";

test("a link is relative, and the home page's is ./", () => {
  assert.equal(formatLink("mdp", { gamma: "0.9", step: "2" }), "mdp?gamma=0.9&step=2");
  assert.equal(formatLink("mdp", {}), "mdp");
  assert.equal(formatLink("", {}), "./");
});

test("long values go in the fragment", () => {
  const model = "x".repeat(1501);
  assert.equal(formatLink("mdp", { model, gamma: "1" }), `mdp?gamma=1#model=${model}`);
});

test("length is measured after percent-encoding, and a lone surrogate does not throw", () => {
  assert.deepEqual(["x".repeat(1500), "γ".repeat(250), "γ".repeat(251), "\ud800"].map(isLongValue), [false, false, true, false]);
});

test("parseLink inverts formatLink", () => {
  const query = { typed: "A, 1 & B=2 #?\n+γ%", empty: "", "pi.3": "0.5", text: "a#b\n".repeat(1000) };
  for (const lesson of ["", "your_model"]) assert.deepEqual(parseLink(formatLink(lesson, query)), [lesson, query]);
});

test("a trailing slash and a plain anchor are ignored, and the fragment overrides the search", () => {
  assert.deepEqual(parseLink("./mdp/?gamma=1#heading"), ["mdp", { gamma: "1" }]);
  assert.deepEqual(parseLink("mdp?gamma=1#gamma=0"), ["mdp", { gamma: "0" }]);
});
