import assert from "node:assert/strict";
import { test } from "node:test";

import { isRecordedControl } from "../../../assets/player/standalone/frozen.js";

for (const [dataset, expected] of [
  [{ setting: "step" }, true],
  [{ setting: "model" }, false],
  [{ set: '{"step": "3", "beat": "1"}' }, true],
  [{ set: '{"gamma": "1.0"}' }, true],
  [{ set: '{"gamma": "0.7"}' }, false],
  [{ set: '{"step": "0", "view": "matrix"}' }, false],
  [{ add: '{"episodes": 1}' }, false],
  [{ action: "stepForward" }, true],
  [{ action: "downloadFile" }, false],
]) {
  test(`isRecordedControl is ${expected} for ${JSON.stringify(dataset)}`, () => {
    assert.equal(isRecordedControl(dataset, { gamma: ["0.5", "1"] }, { stepForward() {} }), expected);
  });
}
