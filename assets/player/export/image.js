/** Exports the visible cards and episode strips as an SVG or PNG file. */

import { readAsBase64 } from "../core/dom.js";
import { convertCardToSvg } from "./dom-to-svg.js";
import { saveBlob } from "./download.js";
import { createSvgElement, resolveColor } from "./svg-attributes.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */

const CARD_SELECTOR = "main :is(.card, .episode-strip):not(.card *, :has(textarea))";
const MARGIN_PX = 8;
const PNG_SCALE = 3;

/** @param {App} app @returns {Actions} */
export function createImageActions({ player, frameRoot, statusBar }) {
  /** @param {string | undefined} format "svg" or "png" */
  async function saveImage(format) {
    const svgBlob = serializeSvg(await renderImage(frameRoot));
    saveBlob(format === "png" ? await rasterizeSvg(svgBlob) : svgBlob, `${player.currentLesson}.${format}`);
  }
  return {
    exportImage: ({ dataset }) => player.runWhenReady(() => void saveImage(dataset.kind).catch((error) => statusBar.showError(error))),
  };
}

/** @param {HTMLElement} frameRoot */
async function renderImage(frameRoot) {
  await document.fonts.ready;
  for (const animation of frameRoot.getAnimations({ subtree: true })) animation.cancel();
  const cards = [...frameRoot.querySelectorAll(CARD_SELECTOR)].filter((card) => card.checkVisibility());
  if (!cards.length) throw new Error("There is no picture on this page.");
  const rects = cards.map((card) => card.getBoundingClientRect());
  const left = Math.floor(Math.min(...rects.map((rect) => rect.left)) - MARGIN_PX);
  const top = Math.floor(Math.min(...rects.map((rect) => rect.top)) - MARGIN_PX);
  const width = Math.ceil(Math.max(...rects.map((rect) => rect.right)) + MARGIN_PX - left);
  const height = Math.ceil(Math.max(...rects.map((rect) => rect.bottom)) + MARGIN_PX - top);
  const background = resolveColor(getComputedStyle(frameRoot.parentElement ?? frameRoot).backgroundColor).hex;
  const svg = createSvgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    createSvgElement("title", {}, frameRoot.querySelector("h1")?.textContent ?? ""),
    createSvgElement("rect", { width, height, fill: background }),
    createSvgElement("g", { transform: `translate(${-left} ${-top})` }, ...cards.map(convertCardToSvg)),
  );
  const fontFaces = await inlineFontFaces((family, style) => svg.querySelector(`[font-family^="'${CSS.escape(family)}'"][font-style="${style}"]`));
  svg.append(createSvgElement("style", {}, fontFaces));
  return svg;
}

/**
 * The page's @font-face rules that an image uses, with data URLs: an image cannot load external fonts.
 * @param {(family: string, style: string) => unknown} isUsed
 */
export async function inlineFontFaces(isUsed) {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const fontFaces = rules.map(async (rule) => {
    if (!(rule instanceof CSSFontFaceRule)) return "";
    const [family, style, source] = ["font-family", "font-style", "src"].map((name) => rule.style.getPropertyValue(name));
    const url = source.match(/url\("?([^")]+)/)?.[1];
    if (!url || !isUsed(family.replaceAll('"', ""), style)) return "";
    const response = await fetch(new URL(url, rule.parentStyleSheet?.href ?? location.href));
    const descriptors = `font-family:${family};font-style:${style};font-weight:100 900`;
    return `@font-face{${descriptors};src:url(data:font/woff2;base64,${await readAsBase64(await response.blob())})}`;
  });
  return (await Promise.all(fontFaces)).join("");
}

/** @param {Element} svg */
export function serializeSvg(svg) {
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

/** @param {Blob} svgBlob */
export async function rasterizeSvg(svgBlob) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml;base64,${await readAsBase64(svgBlob)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
