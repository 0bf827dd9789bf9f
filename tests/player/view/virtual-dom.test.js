import assert from "node:assert/strict";
import { test } from "node:test";

import { diffAttributes, parseMarkup } from "../../../assets/player/view/virtual-dom.js";

/** A text node as its markup, and an element as [tagName, ...children]. */
const simplifyNode = (node) => (node.tagName ? [node.tagName, ...node.children.map(simplifyNode)] : node.markup);
const parseTree = (markup) => parseMarkup(markup, []).map(simplifyNode);
const diffTags = (previous, next) => diffAttributes(parseMarkup(previous, [])[0], parseMarkup(next, [])[0]);

test("nested elements, void elements and text are parsed", () => {
  assert.deepEqual(parseTree('a<p>b<br><input value="1"><b>c &amp; d</b></p>\ne'), [
    "a",
    ["p", "b", ["br"], ["input"], ["b", "c &amp; d"]],
    "\ne",
  ]);
  assert.deepEqual(parseTree(""), []);
});

test("a quoted > does not end a tag", () => {
  const [node] = parseMarkup('<p title="a > b">c</p>', []);
  assert.deepEqual([node.openingTag, simplifyNode(node)], ['<p title="a > b">', ["p", "c"]]);
});

test("only a textarea loses its first newline", () => {
  assert.deepEqual(parseTree("<textarea>&#10;&#10;a</textarea><p>&#10;a</p>"), [["textarea", "&#10;a"], ["p", "&#10;a"]]);
});

test("unchanged subtrees are reused", () => {
  const previous = parseMarkup("<div><p>a</p><p>b</p><p>c</p></div>", []);
  const [next] = parseMarkup("<div><p>a</p><p>longer</p><p>c</p></div>", previous);
  assert.deepEqual(next.children.map((child, index) => child === previous[0].children[index]), [true, false, true]);
});

test("the result does not depend on the previous tree", () => {
  const markups = ["<p>1</p>", "<p>12</p>", "<p>1<b>2</b></p>", "1<p>1</p>", "<br>", "<p></p><p>1</p>"];
  for (const previous of markups) {
    for (const next of markups) assert.deepEqual(parseMarkup(next, parseMarkup(previous, [])), parseMarkup(next, []));
  }
});

test("the attribute diff lists removals, changes and additions", () => {
  assert.deepEqual(diffTags('<input disabled min="0" value="1">', '<input min="0" value="&lt;" checked>'), [
    ["disabled", null],
    ["value", "&lt;"],
    ["checked", ""],
  ]);
});

test("attribute syntax inside a value is not an attribute", () => {
  assert.deepEqual(diffTags('<p title="a hidden"></p>', '<p title="b"></p>'), [["title", "b"]]);
});

for (const name of ["data-identity", "data-setting", "data-library"]) {
  test(`a change of ${name} requires replacement`, () => {
    assert.equal(diffTags(`<p ${name}="a"></p>`, `<p ${name}="b"></p>`), undefined);
    assert.equal(diffTags("<p></p>", `<p ${name}="b"></p>`), undefined);
    assert.deepEqual(diffTags(`<p ${name}="a"></p>`, `<p ${name}="a" id="b"></p>`), [["id", "b"]]);
  });
}
