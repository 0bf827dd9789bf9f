/**
 * Parses a frame's markup into a tree of strings, which is many times cheaper to build and compare than a DOM.
 * The parser takes tags literally, so markup must close every tag and imply none, such as `<tbody>`.
 */

/**
 * @typedef {object} VirtualNode
 * @property {string} tagName empty for a text node
 * @property {string} openingTag
 * @property {string} markup the whole node, with its descendants
 * @property {VirtualNode[]} children
 */

const OPENING_TAG_PATTERN = /<([\w-]+)[^>"]*(?:"[^"]*"[^>"]*)*>/y;
const ATTRIBUTE_PATTERN = / ([\w:-]+)(?:="([^"]*)")?/g;
const VOID_TAG_NAMES = new Set(["br", "hr", "input"]);
const NEWLINE_ENTITY = "&#10;";
/** An element is replaced when one of these changes. A new `data-identity` thereby restarts a CSS animation. */
const IDENTITY_ATTRIBUTES = ["data-identity", "data-setting", "data-library"];

/** Unchanged elements of `previousTree` are reused without parsing. @param {string} markup @param {VirtualNode[]} previousTree */
export function parseMarkup(markup, previousTree) {
  let offset = 0;

  /** Parse up to the next closing tag. @param {VirtualNode[]} previousNodes @returns {VirtualNode[]} */
  function parseSiblings(previousNodes) {
    const nodes = [];
    while (offset < markup.length && !markup.startsWith("</", offset)) {
      const previousNode = previousNodes.at(nodes.length);
      if (previousNode?.tagName && markup.slice(offset, offset + previousNode.markup.length) === previousNode.markup) {
        offset += previousNode.markup.length;
        nodes.push(previousNode);
      } else {
        nodes.push(markup[offset] === "<" ? parseElement(previousNode?.children ?? []) : parseText());
      }
    }
    return nodes;
  }

  /** @param {VirtualNode[]} previousChildren @returns {VirtualNode} */
  function parseElement(previousChildren) {
    const startOffset = (OPENING_TAG_PATTERN.lastIndex = offset);
    const [openingTag, tagName] = /** @type {RegExpExecArray} */ (OPENING_TAG_PATTERN.exec(markup));
    offset += openingTag.length;
    if (VOID_TAG_NAMES.has(tagName)) return { tagName, openingTag, markup: openingTag, children: [] };
    // An HTML parser drops a textarea's leading newline.
    if (tagName === "textarea" && markup.startsWith(NEWLINE_ENTITY, offset)) offset += NEWLINE_ENTITY.length;
    const children = parseSiblings(previousChildren);
    offset += `</${tagName}>`.length;
    return { tagName, openingTag, markup: markup.slice(startOffset, offset), children };
  }

  /** @returns {VirtualNode} */
  function parseText() {
    const startOffset = offset;
    offset = markup.indexOf("<", startOffset);
    if (offset < 0) offset = markup.length;
    return { tagName: "", openingTag: "", markup: markup.slice(startOffset, offset), children: [] };
  }

  return parseSiblings(previousTree);
}

/**
 * The attribute changes between two elements: values still contain entities, and null removes the attribute.
 * @param {VirtualNode} previousNode @param {VirtualNode} nextNode
 * @returns {[name: string, value: string | null][] | undefined} undefined if the element must be replaced
 */
export function diffAttributes(previousNode, nextNode) {
  const [previous, next] = [parseAttributes(previousNode), parseAttributes(nextNode)];
  if (IDENTITY_ATTRIBUTES.some((name) => previous.get(name) !== next.get(name))) return undefined;
  /** @type {[string, string | null][]} */
  const changes = [];
  for (const name of previous.keys()) if (!next.has(name)) changes.push([name, null]);
  for (const entry of next) if (entry[1] !== previous.get(entry[0])) changes.push(entry);
  return changes;
}

/** @param {VirtualNode} node */
function parseAttributes({ openingTag }) {
  /** @type {Map<string, string>} */
  const attributes = new Map();
  for (let match; (match = ATTRIBUTE_PATTERN.exec(openingTag)); ) attributes.set(match[1], match[2] ?? "");
  return attributes;
}
