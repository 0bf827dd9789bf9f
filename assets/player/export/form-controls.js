/** Renders the contents of inputs and selects, which the browser paints outside the DOM. */

import { RoundedBox } from "./boxes.js";
import { createSvgElement, getFontAttributes, getFontMetrics, getPaintAttributes, measureText } from "./svg-attributes.js";

// Chromium's default sizes.
const ARROW_WIDTH_PX = 16;
const OPTION_PADDING_PX = 4;
const TRACK_HEIGHT_PX = 8;
const THUMB_RADIUS_PX = 7.5;

/** @param {HTMLInputElement | HTMLSelectElement} control @param {DOMRect} rect @param {CSSStyleDeclaration} style */
export function renderControl(control, rect, style) {
  if (control instanceof HTMLSelectElement) return renderSelect(control, rect, style);
  if (control.type === "range") return renderSlider(control, rect, style);
  if (control.type === "checkbox") return renderCheckbox(control.checked, rect, style);
  if (control.type !== "text") return [];
  const { color } = control.value ? style : getComputedStyle(control, "::placeholder");
  return [renderValue(control.value || control.placeholder, rect, style, color)];
}

/** @param {HTMLSelectElement} select @param {DOMRect} rect @param {CSSStyleDeclaration} style */
function renderSelect(select, rect, style) {
  const textRect = new RoundedBox(rect).inset(0, ARROW_WIDTH_PX, 0, OPTION_PADDING_PX).rect;
  const arrowPathData = `M${(rect.right - 13).toFixed(2)} ${(rect.y + rect.height / 2 - 2).toFixed(2)}l4 4l4-4`;
  return [
    renderValue(select.selectedOptions[0]?.label ?? "", textRect, style, style.color),
    createSvgElement("path", { d: arrowPathData, fill: "none", "stroke-width": 2, ...getPaintAttributes("stroke", style.color) }),
  ];
}

/** @param {HTMLInputElement} slider @param {DOMRect} rect @param {CSSStyleDeclaration} style */
function renderSlider({ value, min, max }, { x, y, width, height }, style) {
  const fraction = (Number(value) - Number(min)) / (Number(max) - Number(min)) || 0;
  const [cx, cy] = [x + THUMB_RADIUS_PX + fraction * (width - 2 * THUMB_RADIUS_PX), y + height / 2];
  const renderTrack = (/** @type {number} */ length, /** @type {number} */ opacity) => {
    const track = new RoundedBox(new DOMRect(x + 1, cy - TRACK_HEIGHT_PX / 2, length - 2, TRACK_HEIGHT_PX), Array(4).fill(TRACK_HEIGHT_PX));
    return track.renderPath(getPaintAttributes("fill", style.accentColor, opacity));
  };
  const thumb = createSvgElement("circle", { cx, cy, r: THUMB_RADIUS_PX, ...getPaintAttributes("fill", style.accentColor) });
  return [renderTrack(width, 0.15), renderTrack(cx - x, 1), thumb];
}

/** @param {boolean} isChecked @param {DOMRect} rect @param {CSSStyleDeclaration} style */
function renderCheckbox(isChecked, rect, style) {
  const stroke = { fill: "none", ...getPaintAttributes("stroke", style.accentColor) };
  const [x, y, size] = [rect.x, rect.y, rect.width];
  const points = [x + 0.2 * size, y + 0.5 * size, x + 0.4 * size, y + 0.7 * size, x + 0.8 * size, y + 0.25 * size];
  const checkmark = createSvgElement("polyline", { points: points.map((coordinate) => coordinate.toFixed(2)).join(" "), "stroke-width": 2, ...stroke });
  return [new RoundedBox(rect, [2, 2, 2, 2]).inset(0.5).renderPath(stroke), ...(isChecked ? [checkmark] : [])];
}

/** One line of text, truncated to fit `rect`. @param {string} value @param {DOMRect} rect @param {CSSStyleDeclaration} style @param {string} color */
function renderValue(value, rect, style, color) {
  const padding = parseFloat(style.paddingLeft) + parseFloat(style.borderLeftWidth);
  const box = new RoundedBox(rect).inset(0, padding, 0, padding);
  const isOverflowing = (/** @type {string} */ text) => measureText(text, style).width > box.rect.width;
  const characters = [...value].slice(0, box.rect.width); // no character is narrower than a pixel
  const suffix = style.textOverflow === "ellipsis" && isOverflowing(value) ? "…" : "";
  const maxWidth = box.rect.width - measureText(suffix, style).width;
  while (suffix && characters.length > 1 && measureText(characters.join(""), style).width > maxWidth) characters.pop();
  const { ascent, descent } = getFontMetrics(style);
  const isCentered = style.textAlign === "center" && !isOverflowing(value);
  const position = { x: box.rect.x + (isCentered ? box.rect.width / 2 : 0), y: rect.y + (rect.height + ascent - descent) / 2 };
  const attributes = { ...position, "text-anchor": isCentered ? "middle" : "start", ...getFontAttributes(style), ...getPaintAttributes("fill", color) };
  const text = createSvgElement("text", attributes, characters.join("") + suffix);
  return isOverflowing(value) ? box.clipElements([text]) : text;
}
