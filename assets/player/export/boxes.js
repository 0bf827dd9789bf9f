/** Renders an HTML element's background, borders, shadows, outline and pseudo-elements as SVG paths. */

import { createSvgElement, getFontMetrics, getPaintAttributes, resolveColor, snapToPixel } from "./svg-attributes.js";

/** @import { Attributes } from "./svg-attributes.js" */

const SIDES = ["top", "right", "bottom", "left"];
const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];
const INSET_SHADOW_PATTERN = /(\w+\([^)]*\)) (\S+)px (\S+)px 0px (\S+)px inset/g; // without blur
const MIN_VISIBLE_SIZE_PX = 1 / 16; // Chromium paints any larger box at least one device pixel wide

let clipPathCount = 0;

/** A rectangle with a radius for each of CORNERS. */
export class RoundedBox {
  /** @param {DOMRect} rect @param {number[]} radii */
  constructor(rect, radii = [0, 0, 0, 0]) {
    this.rect = rect;
    this.radii = radii.map((radius) => Math.max(Math.min(radius, rect.width / 2, rect.height / 2), 0));
  }

  /** The border box, snapped to device pixels as the browser paints it. @param {DOMRect} rect @param {CSSStyleDeclaration} style */
  static fromStyle({ left, top, right, bottom, width, height }, style) {
    const [x, y, endX, endY] = [left, top, right, bottom].map(snapToPixel);
    const radii = CORNERS.map((corner) => parseFloat(style.getPropertyValue(`border-${corner}-radius`)));
    const getMinimumSize = (/** @type {number} */ size) => (size > MIN_VISIBLE_SIZE_PX ? 1 / devicePixelRatio : 0);
    return new RoundedBox(new DOMRect(x, y, endX - x || getMinimumSize(width), endY - y || getMinimumSize(height)), radii);
  }

  /** The box moved inward by one distance, or by one for each of SIDES. @param {number[]} distances */
  inset(...distances) {
    const [top, right = top, bottom = top, left = top] = distances;
    const { x, y, width, height } = this.rect;
    const rect = new DOMRect(x + left, y + top, Math.max(width - left - right, 0), Math.max(height - top - bottom, 0));
    return new RoundedBox(rect, this.radii.map((radius) => radius && radius - top));
  }

  get corners() {
    const { left, top, right, bottom } = this.rect;
    return [formatNumbers(left, top), formatNumbers(right, top), formatNumbers(right, bottom), formatNumbers(left, bottom)];
  }

  get pathData() {
    const { left, top, right, bottom } = this.rect;
    const [topLeft, topRight, bottomRight, bottomLeft] = this.radii;
    const formatArc = (/** @type {number[]} */ ...[radius, x, y]) => (radius ? `A${formatNumbers(radius, radius, 0, 0, 1, x, y)}` : "");
    return [
      `M${formatNumbers(left, top + topLeft)}${formatArc(topLeft, left + topLeft, top)}`,
      `H${formatNumbers(right - topRight)}${formatArc(topRight, right, top + topRight)}`,
      `V${formatNumbers(bottom - bottomRight)}${formatArc(bottomRight, right - bottomRight, bottom)}`,
      `H${formatNumbers(left + bottomLeft)}${formatArc(bottomLeft, left, bottom - bottomLeft)}Z`,
    ].join("");
  }

  /** @param {Attributes} attributes */
  renderPath(attributes) {
    return createSvgElement("path", { d: this.pathData, ...attributes });
  }

  /** A group of `children`, clipped to this box. @param {Element[]} children */
  clipElements(children) {
    const id = `clip${++clipPathCount}`;
    return createSvgElement("g", { "clip-path": `url(#${id})` }, createSvgElement("clipPath", { id }, this.renderPath({})), ...children);
  }
}

/** @param {CSSStyleDeclaration} style */
export const getBorderWidths = (style) => SIDES.map((side) => parseFloat(style.getPropertyValue(`border-${side}-width`)));

/** @param {RoundedBox} box @param {CSSStyleDeclaration} style */
export function renderBox(box, style) {
  const widths = getBorderWidths(style);
  const colors = SIDES.map((side) => style.getPropertyValue(`border-${side}-color`));
  const shadows = [...style.boxShadow.matchAll(INSET_SHADOW_PATTERN)].flatMap(([, color, ...values]) => {
    const [x, y, spread] = values.map(Number);
    return renderBorder(box.inset(...widths), [spread + y, spread - x, spread - y, spread + x], Array(4).fill(color));
  });
  const outlineWidth = style.outlineStyle === "none" ? 0 : parseFloat(style.outlineWidth);
  const outlineBox = box.inset(-outlineWidth - parseFloat(style.outlineOffset));
  return [
    ...(resolveColor(style.backgroundColor).alpha ? [box.renderPath(getPaintAttributes("fill", style.backgroundColor))] : []),
    ...shadows,
    ...renderBorder(box, widths, colors, style.borderTopStyle === "dashed"),
    ...renderBorder(outlineBox, Array(4).fill(outlineWidth), Array(4).fill(style.outlineColor)),
  ];
}

/** Absolutely positioned ::before and ::after boxes, such as a matrix's brackets. @param {Element} element @param {DOMRect} rect */
export function renderPseudoElements(element, rect) {
  return ["::before", "::after"].flatMap((pseudoSelector) => {
    const style = getComputedStyle(element, pseudoSelector);
    if (style.content === "none" || style.position !== "absolute") return [];
    const [left, top, right, bottom] = [style.left, style.top, style.right, style.bottom].map(parseFloat);
    return renderBox(RoundedBox.fromStyle(new RoundedBox(rect).inset(top, right, bottom, left).rect, style), style);
  });
}

/** A list item's bullet. It has no box to measure, so this follows Chromium's proportions. @param {DOMRect} rect @param {CSSStyleDeclaration} style */
export function renderBullet({ x, y }, style) {
  if (style.display !== "list-item" || style.listStyleType !== "disc") return [];
  const { ascent, descent } = getFontMetrics(style);
  const center = { cx: x - ascent / 2 - 7, cy: y + (parseFloat(style.lineHeight) - descent + ascent / 3) / 2 };
  return [createSvgElement("circle", { ...center, r: ascent / 6, ...getPaintAttributes("fill", style.color) })];
}

/** @param {RoundedBox} box @param {number[]} widths @param {string[]} colors for each of SIDES @returns {Element[]} */
function renderBorder(box, widths, colors, isDashed = false) {
  const visibleSides = [0, 1, 2, 3].filter((side) => widths[side] > 0 && resolveColor(colors[side]).alpha);
  if (visibleSides.length === 4 && new Set(widths).size === 1 && new Set(colors).size === 1) {
    const dashes = isDashed ? formatNumbers(3 * widths[0], 2 * widths[0]) : undefined;
    const stroke = { ...getPaintAttributes("stroke", colors[0]), "stroke-width": widths[0], "stroke-dasharray": dashes };
    return [box.inset(widths[0] / 2).renderPath({ fill: "none", ...stroke })];
  }
  const [outerCorners, innerCorners] = [box.corners, box.inset(...widths.map((width) => Math.max(width, 0))).corners];
  const trapezoids = visibleSides.map((side) => {
    const points = [outerCorners[side], outerCorners[(side + 1) % 4], innerCorners[(side + 1) % 4], innerCorners[side]];
    return createSvgElement("path", { d: `M${points.join("L")}Z`, ...getPaintAttributes("fill", colors[side]) });
  });
  return trapezoids.length && box.radii.some(Boolean) ? [box.clipElements(trapezoids)] : trapezoids;
}

/** @param {number[]} numbers */
const formatNumbers = (...numbers) => numbers.map((value) => Number(value.toFixed(2))).join(" ");
