/** A Plotly figure in an element: drawing, resizing, animation and images. */

import { createElement } from "../core/dom.js";
import { inlineFontFaces, rasterizeSvg, serializeSvg } from "../export/image.js";
import { createSvgElement } from "../export/svg-attributes.js";

/** @typedef {any} Plotly plotly.js's global object */
/** @typedef {{data: any[], layout: any, frames?: {name: string}[]}} Figure Plotly's JSON */

const CONFIG = {
  displaylogo: false,
  displayModeBar: true,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
  scrollZoom: true,
  showTips: false,
};

/** Plotly rejects an interrupted animation's promise with no reason, even for its own Pause button. @param {PromiseRejectionEvent} event */
function ignoreInterruption(event) {
  if (event.reason === undefined) event.preventDefault();
}

export class Plot {
  #plotly;
  #figure;
  /** Plotly's graph div, which it extends with `data`, `layout` and `on`. @type {any} */
  #element;
  #resizeObserver = new ResizeObserver(() => this.#plotly.Plots.resize(this.#element));
  /** The factor by which fonts and markers have been scaled. */
  #scale = 1;
  #isPlaying = false;

  /** @param {Plotly} plotly @param {HTMLElement} element @param {Figure} figure */
  constructor(plotly, element, figure) {
    this.#plotly = plotly;
    this.#element = element;
    this.#figure = figure;
  }

  async drawFigure() {
    const element = this.#element;
    // A copy, since Plotly mutates its input and scaling starts from the original sizes.
    const { data, layout } = structuredClone({ data: this.#figure.data, layout: this.#figure.layout });
    await this.#plotly.newPlot(element, { data, layout, frames: this.#figure.frames, config: CONFIG });
    await this.#updateScale();
    if (!element.isConnected) return;
    element.on("plotly_afterplot", () => setTimeout(() => this.#updateScale()));
    element.on("plotly_animatingframe", (/** @type {any} */ { animation }) => (this.#isPlaying = animation.frame.duration > 0));
    for (const type of ["plotly_animated", "plotly_animationinterrupted"]) element.on(type, () => (this.#isPlaying = false));
    window.addEventListener("unhandledrejection", ignoreInterruption);
    this.#resizeObserver.observe(element);
  }

  removeFigure() {
    this.#resizeObserver.disconnect();
    window.removeEventListener("unhandledrejection", ignoreInterruption);
    this.#plotly.purge(this.#element);
  }

  /** @param {number} offset in frames; the result is clamped */
  moveFrame(offset) {
    const slider = this.#element.layout?.sliders?.[0];
    if (!slider) return;
    const step = slider.steps[Math.min(Math.max(slider.active + offset, 0), slider.steps.length - 1)];
    this.#plotly.animate(this.#element, ...step.args);
  }

  togglePlayback() {
    const [playButton, pauseButton] = this.#element.layout?.updatemenus?.[0].buttons ?? [];
    if (playButton) this.#plotly.animate(this.#element, ...(this.#isPlaying ? pauseButton : playButton).args);
  }

  /** The figure with its current frame, zoom and visible traces, and without its controls. @param {string} format "svg" or "png" */
  async createImage(format) {
    const { data, layout, clientWidth: width, clientHeight: height } = this.#element;
    // Without the controls the plot area grows, so a detached copy is drawn and scaled anew.
    const copy = createElement("div", {});
    await this.#plotly.newPlot(copy, structuredClone({ data, layout: { ...layout, width, height, sliders: [], updatemenus: [] } }));
    this.#applyScale(copy, this.#measureScale(copy));
    const dataUrl = await this.#plotly.toImage(copy, { format: "svg", width, height }).finally(() => this.#plotly.purge(copy));

    const svg = new DOMParser().parseFromString(decodeURIComponent(dataUrl.slice(dataUrl.indexOf(",") + 1)), "image/svg+xml").documentElement;
    const fontFaces = await inlineFontFaces((family, style) => style === "normal" && layout.font.family.startsWith(family));
    svg.append(createSvgElement("style", {}, fontFaces));
    return format === "png" ? rasterizeSvg(serializeSvg(svg)) : serializeSvg(svg);
  }

  /** Plotly sizes text and markers in pixels. In a graph they must follow the zoom, or the edges would miss the nodes. */
  async #updateScale() {
    const scale = this.#measureScale(this.#element);
    if (Math.abs(scale / this.#scale - 1) < 0.005) return;
    this.#scale = scale;
    this.#applyScale(this.#element, scale);
    await this.#plotly.redraw(this.#element);
  }

  /** The actual pixels per data unit, relative to those that the figure's sizes assume. @param {any} element */
  #measureScale(element) {
    const [assumedPixelsPerUnit, axis] = [this.#figure.layout.meta?.pixelsPerUnit, element._fullLayout?.xaxis];
    return assumedPixelsPerUnit && axis ? axis._length / Math.abs(axis.range[1] - axis.range[0]) / assumedPixelsPerUnit : this.#scale;
  }

  /** @param {any} element @param {number} scale */
  #applyScale(element, scale) {
    const scaleFontSize = (/** @type {number} */ size) => Math.max(size * scale, 1);
    this.#figure.data.forEach(({ textfont, marker }, traceIndex) => {
      const trace = element.data[traceIndex];
      if (textfont?.size) trace.textfont.size = Array.isArray(textfont.size) ? textfont.size.map(scaleFontSize) : scaleFontSize(textfont.size);
      if (marker?.sizeref) trace.marker.sizeref = marker.sizeref / scale;
    });
  }
}
