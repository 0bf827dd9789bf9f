import assert from "node:assert/strict";
import { test } from "node:test";

import { SessionHistory } from "../../../assets/player/navigation/history.js";

/** `entry` holds the last write. A URL longer than `maxUrlLength` throws, as in Firefox. */
function createHistory(maxUrlLength = Infinity) {
  const entry = { state: null };
  function writeState(state, title, url) {
    if (url.length > maxUrlLength) throw new Error("The URL is too long.");
    Object.assign(entry, { state, url: new URL(url) });
  }
  globalThis.history = Object.assign(entry, { pushState: writeState, replaceState: writeState });
  return { sessionHistory: new SessionHistory(new URL("http://localhost/course/")), entry };
}

test("an entry round-trips under a base path, and the host cannot overwrite it", () => {
  const { sessionHistory, entry } = createHistory();
  const state = { documentIds: { models: "1" } };
  sessionHistory.writeEntry("push", "mdp", { gamma: "1" }, state);
  globalThis.history.replaceState(null, "", "http://localhost/");
  assert.equal(entry.url.href, "http://localhost/course/mdp?gamma=1");
  assert.deepEqual(sessionHistory.readEntry(entry.url), { lesson: "mdp", query: { gamma: "1" }, state, isIncomplete: false });
});

for (const [valueLength, maxUrlLength] of [[2_000_000, Infinity], [5000, 4000]]) {
  test(`a value of ${valueLength} characters that the URL cannot hold moves to the state`, () => {
    const { sessionHistory, entry } = createHistory(maxUrlLength);
    const query = { gamma: "1", model: "x".repeat(valueLength) };
    sessionHistory.writeEntry("replace", "mdp", query, {});
    assert.equal(entry.url.search, "?gamma=1&omitted=model");
    assert.deepEqual(sessionHistory.readEntry(entry.url), { lesson: "mdp", query, state: {}, isIncomplete: false });
    entry.state = null; // as in another tab
    assert.deepEqual(sessionHistory.readEntry(entry.url), { lesson: "mdp", query: { gamma: "1" }, state: {}, isIncomplete: true });
  });
}
