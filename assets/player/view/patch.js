/**
 * Applies the difference between two virtual trees to the DOM. The live DOM is never compared, so state that
 * frames do not describe is preserved: focus, open menus and typed text.
 */

import { diffAttributes } from "./virtual-dom.js";

/** @import { VirtualNode } from "./virtual-dom.js" */

const parsingRange = new Range();
const entityDecoder = document.createElement("textarea");

/** @param {Element} parent @param {VirtualNode[]} previousNodes @param {VirtualNode[]} nextNodes */
export function patchChildren(parent, previousNodes, nextNodes) {
  let domNode = parent.firstChild;
  let index = 0;
  for (; domNode && index < previousNodes.length; index++) {
    const { nextSibling } = domNode;
    const previousNode = previousNodes[index];
    const nextNode = nextNodes[index];
    if (!nextNode) domNode.remove();
    else if (previousNode.markup !== nextNode.markup && !patchNode(domNode, previousNode, nextNode)) {
      domNode.replaceWith(createFragment(parent, [nextNode]));
    }
    domNode = nextSibling;
  }
  if (index < nextNodes.length) parent.append(createFragment(parent, nextNodes.slice(index)));
}

/** Returns false if `domNode` must be replaced. @param {Node} domNode @param {VirtualNode} previousNode @param {VirtualNode} nextNode */
function patchNode(domNode, previousNode, nextNode) {
  if (previousNode.tagName !== nextNode.tagName) return false;
  if (!(domNode instanceof Element)) {
    domNode.nodeValue = decodeEntities(nextNode.markup);
    return true;
  }
  if (previousNode.openingTag !== nextNode.openingTag) {
    const changes = diffAttributes(previousNode, nextNode);
    if (!changes) return false;
    for (const [name, value] of changes) {
      if (value === null) domNode.removeAttribute(name);
      else domNode.setAttribute(name, decodeEntities(value));
    }
  }
  patchChildren(domNode, previousNode.children, nextNode.children);
  return true;
}

/** Parse in the context of `parent`, which matters inside tables and SVG. @param {Element} parent @param {VirtualNode[]} nodes */
function createFragment(parent, nodes) {
  parsingRange.selectNodeContents(parent);
  const fragment = parsingRange.createContextualFragment(nodes.map((node) => node.markup).join(""));
  fragment.normalize(); // the parser may split a long text node
  return fragment;
}

/** Also normalizes carriage returns and null characters, as the HTML parser does. @param {string} markup */
function decodeEntities(markup) {
  if (!/[&\r\0]/.test(markup)) return markup;
  entityDecoder.innerHTML = markup;
  return entityDecoder.defaultValue;
}
