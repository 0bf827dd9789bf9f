/** Converts a card's boxes, text and inline SVG to standalone SVG, at the positions of the browser's layout. */

import { getBorderWidths, renderBox, renderBullet, renderPseudoElements, RoundedBox } from "./boxes.js";
import { renderControl } from "./form-controls.js";
import { createSvgElement } from "./svg-attributes.js";
import { convertLabel, convertShape } from "./shapes.js";
import { isIntersecting, TextLines } from "./text-lines.js";

const EXCLUDED_SELECTOR = 'title, [data-action="exploreFigure"]';

/** Output in paint order: shapes, then text, then sticky elements. */
class Layer {
  /** @type {Element[]} */
  shapes = [];
  text = new TextLines();
  /** @type {Element[]} */
  overlays = [];

  renderElements() {
    return [...this.shapes, ...this.text.renderLines(), ...this.overlays];
  }
}

/** @param {Element} card */
export function convertCardToSvg(card) {
  const title = createSvgElement("title", {}, card.querySelector("h2, span")?.textContent ?? "");
  const layer = new Layer();
  convertElement(card, card.getBoundingClientRect(), layer);
  return createSvgElement("g", {}, title, ...layer.renderElements());
}

/** @param {Element} element @param {DOMRect} viewport the visible area after scrolling and clipping @param {Layer} layer */
function convertElement(element, viewport, layer) {
  const style = getComputedStyle(element);
  if (element.matches(EXCLUDED_SELECTOR) || style.display === "none") return;
  const isSticky = style.position === "sticky";
  const targetLayer = isSticky || style.opacity !== "1" ? new Layer() : layer;
  if (style.visibility === "visible") targetLayer.shapes.push(...renderElement(element, style, viewport));
  if (!element.matches("text, select")) convertChildren(element, style, viewport, targetLayer);
  if (targetLayer !== layer) (isSticky ? layer.overlays : layer.shapes).push(createSvgElement("g", { opacity: style.opacity }, ...targetLayer.renderElements()));
}

/** An element's own painting, without its children. @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} viewport */
function renderElement(element, style, viewport) {
  if (element instanceof SVGGeometryElement) return convertShape(element, style);
  if (element instanceof SVGTextElement) return convertLabel(element, style);
  if (!(element instanceof HTMLElement)) return [];
  const isControl = element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
  const rects = [...element.getClientRects()].filter((rect) => isIntersecting(rect, viewport)); // one for each line
  return rects.flatMap((rect) => [
    ...(element.matches("[type=range]") ? [] : renderBox(RoundedBox.fromStyle(rect, style), style)),
    ...renderPseudoElements(element, rect),
    ...renderBullet(rect, style),
    ...(isControl ? renderControl(element, rect, style) : []),
  ]);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} viewport @param {Layer} layer */
function convertChildren(element, style, viewport, layer) {
  const clipBox = findClipBox(element, style);
  const targetLayer = clipBox ? new Layer() : layer;
  if (clipBox) viewport = intersectRects(viewport, clipBox.rect);
  const hasText = element instanceof HTMLElement && style.visibility === "visible";
  for (const node of element.childNodes) {
    if (node instanceof Element) convertElement(node, viewport, targetLayer);
    else if (node instanceof Text && hasText) targetLayer.text.addTextNode(node, style, viewport);
  }
  if (!clipBox) return;
  const clippedElements = targetLayer.renderElements();
  if (clippedElements.length) layer.shapes.push(clipBox.clipElements(clippedElements));
}

/** The padding box, if it may clip any content. @param {Element} element @param {CSSStyleDeclaration} style */
function findClipBox(element, style) {
  if (style.overflow === "visible" || element.matches("svg *")) return undefined;
  if (!element.childElementCount && element.scrollWidth <= element.clientWidth && element.scrollHeight <= element.clientHeight) return undefined;
  return RoundedBox.fromStyle(element.getBoundingClientRect(), style).inset(...getBorderWidths(style));
}

/** @param {DOMRect} first @param {DOMRect} second */
function intersectRects(first, second) {
  const [x, y] = [Math.max(first.left, second.left), Math.max(first.top, second.top)];
  return new DOMRect(x, y, Math.max(Math.min(first.right, second.right) - x, 0), Math.max(Math.min(first.bottom, second.bottom) - y, 0));
}
