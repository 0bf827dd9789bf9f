/** The Explore dialog: a graph or chart of the current frame as a full-screen Plotly figure, which the engine builds. */

import { createElement } from "../core/dom.js";
import { saveBlob } from "../export/download.js";
import { Plot } from "./plot.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */
/** @import { Plotly } from "./plot.js" */

const BUTTON_SELECTOR = '[data-action="exploreFigure"]';

/** @type {Record<string, (plot: Plot) => unknown>} */
const COMMANDS_BY_KEY = {
  ArrowRight: (plot) => plot.moveFrame(1),
  PageDown: (plot) => plot.moveFrame(1),
  ArrowLeft: (plot) => plot.moveFrame(-1),
  PageUp: (plot) => plot.moveFrame(-1),
  Home: (plot) => plot.moveFrame(-Infinity),
  End: (plot) => plot.moveFrame(Infinity),
  " ": (plot) => plot.togglePlayback(),
};

/** @param {App} app @param {() => Promise<Plotly>} loadPlotly first called when a dialog opens @returns {Actions} */
export function createExploreActions(app, loadPlotly) {
  /** @type {Promise<Plotly> | undefined} */
  let plotly;
  const getPlotly = () =>
    (plotly ??= loadPlotly().catch(() => {
      plotly = undefined; // the next dialog retries
      throw new Error("Plotly could not be loaded. Check the connection to the server, and try again.");
    }));

  return {
    exploreFigure(button) {
      app.playback.pause();
      app.player.runWhenReady(() => {
        // The engine lists a frame's figures in the order of their buttons.
        const figureIndex = [...app.frameRoot.querySelectorAll(BUTTON_SELECTOR)].indexOf(button);
        if (figureIndex < 0 || app.root.matches(".masked, :has(> dialog.explore)")) return;
        void new ExploreDialog(app, button).loadFigure(figureIndex, getPlotly());
      });
    },
  };
}

class ExploreDialog {
  #app;
  #controller = new AbortController();
  #container = createElement("div", { className: "plot", tabIndex: 0, autofocus: true, role: "figure" });
  #status = createElement("p", { role: "status", textContent: "Loading the figure…" });
  #downloadButtons;
  /** @type {Plot | undefined} */
  #plot;

  /** @param {App} app @param {HTMLElement | SVGElement} opener regains the focus when the dialog closes */
  constructor(app, opener) {
    this.#app = app;
    this.#container.ariaLabel = opener.closest(".card")?.querySelector("h2")?.textContent ?? null;
    this.#downloadButtons = ["svg", "png"].map((format) =>
      createElement("button", { textContent: `Download ${format.toUpperCase()}`, disabled: true, onclick: () => this.#saveImage(format) }),
    );
    const dialog = createElement("dialog", { className: "explore", ariaLabel: "Explore", tabIndex: -1 });
    const closeButton = createElement("button", { className: "primary", textContent: "Close", onclick: () => dialog.close() });
    const header = createElement("header", {});
    header.append(...this.#downloadButtons, closeButton);
    dialog.append(header, this.#container, this.#status);

    const { signal } = this.#controller;
    window.addEventListener("popstate", () => dialog.close(), { signal });
    dialog.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    dialog.addEventListener("close", () => {
      this.#controller.abort();
      this.#plot?.removeFigure();
      dialog.remove();
      opener.focus();
    });
    app.root.appendChild(dialog).showModal();
  }

  /** @param {number} figureIndex @param {Promise<Plotly>} plotlyPromise */
  async loadFigure(figureIndex, plotlyPromise) {
    const { root, player, transport } = this.#app;
    const { signal } = this.#controller;
    const theme = root.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    this.#container.ariaBusy = "true";
    try {
      const request = transport.fetchFile(player.requestedLesson, player.requestedParameters, `figure.${figureIndex}.${theme}`, signal);
      const [plotly, json] = await Promise.all([plotlyPromise, request.then((file) => file.text())]);
      if (signal.aborted) return;
      this.#plot = new Plot(plotly, this.#container, JSON.parse(json));
      await this.#plot.drawFigure();
      this.#status.textContent = "";
      for (const button of this.#downloadButtons) button.disabled = false;
    } catch (error) {
      this.#showError(error);
    }
    this.#container.ariaBusy = "false";
  }

  /** @param {string} format "svg" or "png" */
  async #saveImage(format) {
    try {
      if (this.#plot) saveBlob(await this.#plot.createImage(format), `${this.#app.player.currentLesson}.${format}`);
    } catch (error) {
      this.#showError(error);
    }
  }

  /** Plotly's Play button and slider have no keyboard support of their own. @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || (event.key === " " && event.target instanceof HTMLButtonElement)) return;
    if (!this.#plot || !Object.hasOwn(COMMANDS_BY_KEY, event.key)) return;
    event.preventDefault();
    COMMANDS_BY_KEY[event.key](this.#plot);
  }

  /** The status bar is inert behind a modal dialog. @param {unknown} error */
  #showError(error) {
    Object.assign(this.#status, { role: "alert", textContent: error instanceof Error ? error.message : String(error) });
  }
}
