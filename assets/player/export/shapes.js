/** Converts an element of an inline SVG to screen coordinates, with its computed style as attributes. */

import { createSvgElement, getFontAttributes, getFontMetrics, getPaintAttributes, snapToPixel } from "./svg-attributes.js";

/** @import { Attributes } from "./svg-attributes.js" */

/** @type {Record<string, string[]>} */
const LENGTH_ATTRIBUTES = {
  rect: ["x", "y", "width", "height", "rx"],
  circle: ["cx", "cy", "r"],
  ellipse: ["cx", "cy", "rx", "ry"],
  line: ["x1", "y1", "x2", "y2"],
};

/** @param {SVGGeometryElement} shape @param {CSSStyleDeclaration} style */
export function convertShape(shape, style) {
  const paintAttributes = { ...getPaintAttributes("fill", style.fill, Number(style.fillOpacity)), ...getStrokeAttributes(style) };
  const matrix = getScreenMatrix(shape);
  if (!matrix || (paintAttributes.fill === "none" && paintAttributes.stroke === "none")) return [];
  const [d, points] = ["d", "points"].map((name) => shape.getAttribute(name) ?? undefined);
  if (d && style.vectorEffect === "non-scaling-stroke") return [createSvgElement("path", { ...scalePath(d, matrix), ...paintAttributes })];
  const lengths = (LENGTH_ATTRIBUTES[shape.localName] ?? []).map((name) => [name, Reflect.get(shape, name).baseVal.value]);
  const geometry = { d, points, ...Object.fromEntries(lengths) };
  if (style.offsetPath !== "none") {
    const { x, y, width, height } = shape.getBoundingClientRect();
    const { x: cx, y: cy } = new DOMPoint(x + width / 2, y + height / 2).matrixTransform(matrix.inverse());
    Object.assign(geometry, { cx, cy });
  }
  const shapeRendering = style.shapeRendering === "crispedges" ? "crispEdges" : undefined;
  return [createSvgElement(shape.localName, { ...geometry, transform: formatMatrix(matrix), "shape-rendering": shapeRendering, ...paintAttributes })];
}

/** A label, on top of its halo if it has one. @param {SVGTextElement} text @param {CSSStyleDeclaration} style */
export function convertLabel(text, style) {
  const matrix = getScreenMatrix(text);
  if (!matrix) return [];
  const getFirstLength = (/** @type {SVGAnimatedLengthList} */ list) => (list.baseVal.length ? list.baseVal[0].value : 0);
  const { ascent, descent } = getFontMetrics(style);
  const baselineShift = style.dominantBaseline === "central" ? (ascent - descent) / 2 : 0;
  const textAttributes = {
    x: getFirstLength(text.x) + getFirstLength(text.dx),
    y: getFirstLength(text.y) + getFirstLength(text.dy) + baselineShift,
    transform: formatMatrix(matrix),
    "text-anchor": style.textAnchor,
    textLength: text.getAttribute("textLength") ?? undefined,
    lengthAdjust: text.getAttribute("lengthAdjust") ?? undefined,
    ...getFontAttributes(style),
  };
  const createText = (/** @type {Attributes} */ paintAttributes) => createSvgElement("text", { ...textAttributes, ...paintAttributes }, ...convertSpans(text));
  const haloAttributes = getStrokeAttributes(style);
  return [...(haloAttributes.stroke === "none" ? [] : [createText({ fill: "none", ...haloAttributes })]), createText(getPaintAttributes("fill", style.fill))];
}

/** The browser paints an outermost `<svg>` at a whole pixel, which `getScreenCTM` ignores. @param {SVGGraphicsElement} element */
function getScreenMatrix(element) {
  const [matrix, root] = [element.getScreenCTM(), element.closest("svg:not(svg *)")];
  if (!matrix || !root) return null;
  const { x, y } = root.getBoundingClientRect();
  return new DOMMatrix().translate(snapToPixel(x) - x, snapToPixel(y) - y).multiply(matrix);
}

/** @param {Element} text @returns {(Node | string)[]} */
function convertSpans(text) {
  return [...text.childNodes].flatMap((node) => {
    if (!(node instanceof SVGTSpanElement)) return node instanceof Text ? node.data : [];
    const style = getComputedStyle(node);
    const [dx, dy] = [node.dx, node.dy].map(({ baseVal }) => (baseVal.length ? baseVal[0].value : undefined));
    const fill = getPaintAttributes("fill", style.visibility === "visible" ? style.fill : "none");
    return createSvgElement("tspan", { dx, dy, ...getFontAttributes(style), ...fill }, ...convertSpans(node));
  });
}

/** @param {CSSStyleDeclaration} style @returns {Attributes} */
function getStrokeAttributes(style) {
  const paint = getPaintAttributes("stroke", style.stroke, Number(style.strokeOpacity));
  if (paint.stroke === "none") return paint;
  return {
    ...paint,
    "stroke-width": parseFloat(style.strokeWidth.replace("calc(", "")),
    "stroke-dasharray": style.strokeDasharray === "none" ? undefined : style.strokeDasharray.replaceAll("px", ""),
    "stroke-linejoin": style.strokeLinejoin,
    "stroke-linecap": style.strokeLinecap,
  };
}

/**
 * Scale a path's coordinates, which leaves its stroke width unchanged.
 * The translation stays a transform, so absolute and relative commands scale alike.
 * @param {string} pathData without arcs
 * @param {DOMMatrix} matrix
 */
function scalePath(pathData, { a: scaleX, d: scaleY, e, f }) {
  const scaledPathData = pathData.replace(/([a-z])([^a-z]*)/gi, (_, command, /** @type {string} */ numbers) => {
    const isVertical = (/** @type {number} */ index) => /v/i.test(command) || (!/h/i.test(command) && index % 2);
    const values = (numbers.match(/-?[\d.]+/g) ?? []).map((value, index) => Number(value) * (isVertical(index) ? scaleY : scaleX));
    return command + values.map((value) => Number(value.toFixed(5))).join(" "); // rounding errors accumulate over relative commands
  });
  return { d: scaledPathData, transform: formatMatrix(new DOMMatrix([1, 0, 0, 1, e, f])) };
}

/** @param {DOMMatrix} matrix */
const formatMatrix = ({ a, b, c, d, e, f }) => `matrix(${[a, b, c, d, e, f].map((value) => Number(value.toFixed(4))).join(" ")})`;
