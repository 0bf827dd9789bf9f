/** Converts computed styles to SVG presentation attributes, which drawing and slide programs support. */

/** @typedef {Record<string, string | number | undefined>} Attributes */

// For programs that ignore embedded fonts: other names of the same fonts, then fallbacks of similar width.
const FONT_STACKS = {
  serif: "'Source Serif', 'Source Serif 4', 'Source Serif Pro', 'Times New Roman', serif",
  sans: "'Source Sans', 'Source Sans 3', 'Source Sans Pro', Calibri, Carlito, Arial, sans-serif",
};
/** Characters that XML cannot represent, but that a user's names may contain. */
const INVALID_XML_PATTERN = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let canvasContext;

function getCanvasContext() {
  canvasContext ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  return canvasContext;
}

/** Undefined attributes are omitted. @param {string} tagName @param {Attributes} attributes @param {(Node | string)[]} children */
export function createSvgElement(tagName, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tagName);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, typeof value === "number" ? `${Number(value.toFixed(2))}` : value);
  }
  element.append(...children.map((child) => (typeof child === "string" ? child.replace(INVALID_XML_PATTERN, " ") : child)));
  return element;
}

/** @param {number} coordinate */
export const snapToPixel = (coordinate) => Math.round(coordinate * devicePixelRatio) / devicePixelRatio;

/** Convert any CSS color, such as a mix in oklab, to sRGB. @param {string} cssColor */
export function resolveColor(cssColor) {
  const context = getCanvasContext();
  context.clearRect(0, 0, 1, 1);
  context.fillStyle = "transparent"; // stays in effect if `cssColor` is not a color, such as "none"
  context.fillStyle = cssColor;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  return { hex: `#${[red, green, blue].map((channel) => channel.toString(16).padStart(2, "0")).join("")}`, alpha: alpha / 255 };
}

/** @param {"fill" | "stroke"} property @param {string} cssColor @returns {Attributes} */
export function getPaintAttributes(property, cssColor, opacity = 1) {
  const { hex, alpha } = resolveColor(cssColor);
  const totalOpacity = alpha * opacity;
  if (!totalOpacity) return { [property]: "none" };
  return { [property]: hex, [`${property}-opacity`]: totalOpacity < 1 ? totalOpacity : undefined };
}

/** @param {CSSStyleDeclaration} style @returns {Attributes} */
export function getFontAttributes(style) {
  return {
    "font-family": style.fontFamily.includes("Serif") ? FONT_STACKS.serif : FONT_STACKS.sans,
    "font-size": parseFloat(style.fontSize),
    "font-weight": style.fontWeight,
    "font-style": style.fontStyle,
    "text-decoration": style.textDecorationLine === "none" ? undefined : style.textDecorationLine,
  };
}

/** @param {string} text @param {CSSStyleDeclaration} style */
export function measureText(text, style) {
  const context = getCanvasContext();
  context.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  return context.measureText(text);
}

/** @param {CSSStyleDeclaration} style */
export function getFontMetrics(style) {
  const { fontBoundingBoxAscent, fontBoundingBoxDescent } = measureText("", style);
  return { ascent: fontBoundingBoxAscent, descent: fontBoundingBoxDescent };
}
