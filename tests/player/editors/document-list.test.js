import assert from "node:assert/strict";
import { test } from "node:test";

import { buildListItems } from "../../../assets/player/editors/document-list.js";

test("duplicate names are numbered, and the open document is marked", () => {
  const documents = ["A", "B", "A"].map((name, index) => ({ id: `${index}`, name }));
  assert.deepEqual(buildListItems(documents, "2"), [
    { id: "0", label: "A", isOpen: false },
    { id: "1", label: "B", isOpen: false },
    { id: "2", label: "A (2)", isOpen: true },
  ]);
});
