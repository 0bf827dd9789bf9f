import assert from "node:assert/strict";
import { test } from "node:test";

import { listReplacementMessages } from "../../../assets/player/editors/replacement-notice.js";

const USER_QUERY = { model: "~a", typed: "A,1", policy: "0 1" };
const VALUES_MESSAGE = "This reset the values that you entered.";

test("a link reports each kind of overwritten input", () => {
  assert.deepEqual(listReplacementMessages({ query: USER_QUERY, presetQuery: {}, isLinkClick: true }, { model: "student" }), [
    "This replaced your model.",
    "This replaced your episodes.",
    VALUES_MESSAGE,
  ]);
});

test("a menu reports only entered values", () => {
  assert.deepEqual(listReplacementMessages({ query: USER_QUERY, presetQuery: {}, isLinkClick: false }, {}), [VALUES_MESSAGE]);
});

test("built-in models, preset values and unchanged values are not reported", () => {
  const snapshot = { query: { ...USER_QUERY, model: "student" }, presetQuery: { policy: "0 1" }, isLinkClick: true };
  assert.deepEqual(listReplacementMessages(snapshot, { typed: "A,1" }), []);
});
