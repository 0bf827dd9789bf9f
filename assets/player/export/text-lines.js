/** Converts HTML text to one SVG `<text>` per line, so that a line stays contiguous in a fallback font. */

import { createSvgElement, getFontAttributes, getFontMetrics, getPaintAttributes, measureText } from "./svg-attributes.js";

/** @import { Attributes } from "./svg-attributes.js" */
/** @typedef {Pick<DOMRect, "left" | "right" | "top" | "bottom">} Rect */
/** @typedef {{node: Text, block: Element, rect: Rect, baseline: number}} Segment a word, a space or a grapheme */
/** @typedef {{text: string, attributes: Attributes}} Span */
/** @typedef {{x: number, y: number, spans: Span[]}} Line */

/** A segment that overlaps the previous one by this much starts a new line. */
const MAX_OVERLAP_PX = 1;
const MIN_GAP_PX = 0.5;
const OVERFLOW_TOLERANCE_PX = 0.02;

const graphemeSegmenter = new Intl.Segmenter();

export class TextLines {
  /** @type {Line[]} */
  lines = [];
  /** @type {Segment & {line: Line, span: Span} | undefined} */
  #previousSegment;
  /** The block whose ellipsis has been added. @type {Element | undefined} */
  #truncatedBlock;

  /** @param {Text} node @param {CSSStyleDeclaration} style @param {DOMRect} viewport the visible area after scrolling and clipping */
  addTextNode(node, style, viewport) {
    const attributes = { ...getFontAttributes(style), ...getPaintAttributes("fill", style.color) };
    const block = findBlockAncestor(node);
    if (attributes.fill === "none") return void (this.#previousSegment = undefined); // a masked answer splits its line
    if (block === this.#truncatedBlock) return;
    if (node.parentElement?.matches("[data-requires]")) return; // an interaction hint
    const { ascent } = getFontMetrics(style);
    const ellipsisX = findEllipsisX(block);
    for (const { segment, rect } of measureSegments(node, ellipsisX)) {
      const isTruncated = rect.right > ellipsisX;
      if (isIntersecting(rect, viewport)) {
        const content = isTruncated ? "…" : segment.trim() || (style.whiteSpace.startsWith("pre") ? segment : " ");
        this.addSegment(content, attributes, { node, block, rect, baseline: rect.top + ascent });
      }
      if (isTruncated) return void (this.#truncatedBlock = block);
    }
  }

  /** Extend the current span or line, or start a new line. @param {string} text @param {Attributes} attributes @param {Segment} segment */
  addSegment(text, attributes, segment) {
    const { node, block, rect, baseline } = segment;
    const last = this.#previousSegment;
    const gap = last?.block === block && rect.top < last.rect.bottom ? rect.left - last.rect.right : -Infinity;
    const previousInLine = last && gap > -MAX_OVERLAP_PX ? last : undefined;
    if (previousInLine?.node === node) {
      previousInLine.span.text += text;
      previousInLine.rect = rect;
      return;
    }
    const line = previousInLine?.line ?? { x: rect.left, y: baseline, spans: [] };
    if (!previousInLine) this.lines.push(line);
    const offsets = previousInLine && { dx: gap > MIN_GAP_PX ? gap : undefined, dy: baseline - previousInLine.baseline || undefined };
    const span = { text, attributes: { ...offsets, ...attributes } };
    line.spans.push(span);
    this.#previousSegment = { ...segment, line, span };
  }

  renderLines() {
    return this.lines.map(({ x, y, spans }) => {
      const element = createSvgElement("text", { x, y }, ...spans.map(({ text, attributes }) => createSvgElement("tspan", attributes, text)));
      element.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
      return element;
    });
  }
}

/** Touching edges count as intersecting. @param {Rect} first @param {Rect} second */
export function isIntersecting(first, second) {
  return first.left <= second.right && first.right >= second.left && first.top <= second.bottom && first.bottom >= second.top;
}

/**
 * Yield each word and space with its rectangle. A word that wraps or crosses `ellipsisX` is split into graphemes.
 * @param {Text} node @param {number} ellipsisX
 */
function* measureSegments(node, ellipsisX) {
  const range = new Range();
  const measureRects = (/** @type {number} */ startOffset, /** @type {string} */ segment) => {
    range.setStart(node, startOffset);
    range.setEnd(node, startOffset + segment.length);
    return [...range.getClientRects()].filter((rect) => rect.width);
  };
  for (const { 0: word, index: wordOffset } of node.data.matchAll(/\S+|\s+/g)) {
    const rects = measureRects(wordOffset, word);
    if (rects.length === 1 && rects[0].right <= ellipsisX) yield { segment: word, rect: rects[0] };
    else {
      for (const { segment, index: graphemeOffset } of graphemeSegmenter.segment(word)) {
        const [rect] = measureRects(wordOffset + graphemeOffset, segment);
        if (rect) yield { segment, rect };
      }
    }
  }
}

/** The x beyond which `text-overflow` replaces a block's text with an ellipsis. @param {Element} block */
function findEllipsisX(block) {
  const style = getComputedStyle(block);
  if (style.textOverflow !== "ellipsis") return Infinity;
  const range = new Range();
  range.selectNodeContents(block);
  const right = block.getBoundingClientRect().right - parseFloat(style.paddingRight) - parseFloat(style.borderRightWidth);
  return range.getBoundingClientRect().right > right + OVERFLOW_TOLERANCE_PX ? right - measureText("…", style).width : Infinity;
}

/** The closest ancestor that is not inline. @param {Text} node */
function findBlockAncestor(node) {
  let block = /** @type {Element} */ (node.parentElement);
  while (block.parentElement && getComputedStyle(block).display === "inline") block = block.parentElement;
  return block;
}
