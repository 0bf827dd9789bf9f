/** The status bar: diagnostics and other messages, a loading indicator, and the connection state. */

import { createElement } from "../core/dom.js";
import { ConnectionError } from "../transports/transport.js";

/** @import { Player } from "../core/player.js" */

const LOADING_DELAY_MS = 600;
const RECONNECT_INTERVAL_MS = 1000;
const DEFAULT_MESSAGE_DURATION_MS = 12_000;
const MAX_DIAGNOSTICS = 4;

export class StatusBar {
  #messageTimerId = 0;
  #loadingTimerId = 0;
  #isOffline = false;
  /** Whether the message describes the current parameters, and so expires when they change. */
  #expiresOnChange = false;
  #isMessageStale = false;

  /** @param {HTMLElement} root @param {Player} player */
  constructor(root, player) {
    this.player = player;
    const container = root.appendChild(createElement("div", { className: "status" }));
    this.stateElement = container.appendChild(createElement("p", { role: "status" }));
    this.messageElement = container.appendChild(createElement("p", { role: "alert" }));
    this.messageElement.addEventListener("click", () => this.clearMessage());

    player.on("request", () => this.#scheduleLoadingIndicator());
    player.on("frame", () => this.#hideLoadingIndicator());
    player.on("change", () => (this.#isMessageStale = this.#expiresOnChange));
    player.on("up-to-date", ({ diagnostics }) => {
      if (diagnostics.length || this.#isMessageStale) this.showMessage(diagnostics.slice(0, MAX_DIAGNOSTICS).join("\n"));
    });
    player.on("error", (error) => this.showError(error));
    player.on("prefetch-error", (error) => error instanceof ConnectionError && this.showError(error));
  }

  /**
   * @param {string} text
   * @param {number} [durationMs] without it, the message also expires when the parameters change
   * @param {{label: string, onClick: () => unknown}} [button]
   */
  showMessage(text, durationMs, button) {
    this.messageElement.textContent = text;
    if (button) {
      const onclick = (/** @type {Event} */ event) => {
        event.stopPropagation();
        this.clearMessage();
        button.onClick();
      };
      this.messageElement.append(createElement("button", { textContent: button.label, onclick }));
    }
    this.#expiresOnChange = Boolean(text) && durationMs === undefined;
    this.#isMessageStale = false;
    clearTimeout(this.#messageTimerId);
    this.#messageTimerId = setTimeout(() => (this.messageElement.textContent = ""), durationMs ?? DEFAULT_MESSAGE_DURATION_MS);
  }

  clearMessage() {
    this.showMessage("");
  }

  /** A ConnectionError also starts polling until the engine responds. @param {unknown} error */
  showError(error) {
    this.#hideLoadingIndicator();
    if (error instanceof ConnectionError) void this.#pollUntilConnected();
    else this.showMessage(error instanceof Error ? error.message : String(error));
  }

  #scheduleLoadingIndicator() {
    this.#loadingTimerId ||= setTimeout(() => {
      if (this.#isOffline) return;
      const { currentLesson, requestedLesson, currentFrame } = this.player;
      const isOpening = currentLesson !== requestedLesson || !currentFrame;
      this.stateElement.textContent = isOpening ? "Waiting for the engine. It is compiled once, on the first start…" : "Working…";
    }, LOADING_DELAY_MS);
  }

  #hideLoadingIndicator() {
    clearTimeout(this.#loadingTimerId);
    this.#loadingTimerId = 0;
    if (!this.#isOffline && this.stateElement.textContent) this.stateElement.textContent = "";
  }

  async #pollUntilConnected() {
    if (this.#isOffline) return;
    this.#isOffline = true;
    this.stateElement.textContent = "The server is not answering. You can step through what is loaded while it reconnects…";
    const { frameCache } = this.player;
    do await new Promise((resolve) => setTimeout(resolve, RECONNECT_INTERVAL_MS));
    while (await frameCache.fetchFrame("", {}).then(() => false, (error) => error instanceof ConnectionError));
    this.#isOffline = false;
    this.stateElement.textContent = "";
    this.player.endDrag();
    this.player.emit("reconnect");
  }
}
