/** Renders frames into the DOM, and synchronizes the form controls with them. */

import { STEP_DURATION_MS } from "../core/playback.js";
import { patchChildren } from "./patch.js";
import { parseMarkup } from "./virtual-dom.js";

/** @import { Playback } from "../core/playback.js" */
/** @import { Player } from "../core/player.js" */
/** @import { Frame } from "../core/types.js" */
/** @import { VirtualNode } from "./virtual-dom.js" */

export class View {
  /** A hook that may rewrite each frame before it is rendered. @param {string} markup */
  transformMarkup = (markup) => markup;

  /** @type {VirtualNode[]} */
  #virtualNodes = [];
  /** @type {string | undefined} */
  #highlightedKeys;

  /** @param {HTMLElement} frameRoot @param {Player} player @param {Playback} playback */
  constructor(frameRoot, player, playback) {
    this.frameRoot = frameRoot;
    this.player = player;
    this.playback = playback;
    player.on("request", () => frameRoot.setAttribute("aria-busy", "true"));
    player.on("frame", (frame) => this.#renderFrame(frame));
    player.on("up-to-date", (frame) => {
      frameRoot.setAttribute("aria-busy", String(frame.nextTimeSlice > 0));
      if (!player.isDragging) this.#syncFormControls();
    });
    player.on("playback-change", () => this.#syncPlaybackControls());
  }

  /** Highlight every element whose `data-link` shares a key with `keys`. @param {string | undefined} keys space-separated */
  setHighlight(keys) {
    this.#highlightedKeys = keys;
    for (const element of this.frameRoot.querySelectorAll(".highlighted")) element.classList.remove("highlighted");
    for (const key of keys?.split(" ") ?? []) {
      for (const element of this.frameRoot.querySelectorAll(`[data-link~="${CSS.escape(key)}"]`)) {
        element.classList.add("highlighted");
      }
    }
  }

  /** @param {Frame} frame */
  #renderFrame(frame) {
    const nextNodes = parseMarkup(this.transformMarkup(frame.lines.join("\n")), this.#virtualNodes);
    patchChildren(this.frameRoot, this.#virtualNodes, nextNodes);
    this.#virtualNodes = nextNodes;
    this.#syncPlaybackControls();
    if (this.#highlightedKeys) this.setHighlight(this.#highlightedKeys);
  }

  /** A patch sets attributes, which a control ignores once the user has changed it. */
  #syncFormControls() {
    for (const control of this.frameRoot.querySelectorAll("[data-setting]")) {
      if (control instanceof HTMLSelectElement) {
        control.selectedIndex = Math.max([...control.options].findIndex((option) => option.defaultSelected), 0);
      } else if (control instanceof HTMLInputElement && control.type === "range") {
        control.value = control.defaultValue;
      } else if (control instanceof HTMLInputElement && control.type === "checkbox") {
        control.checked = control.defaultChecked;
      }
    }
  }

  #syncPlaybackControls() {
    const { isPlaying, speed } = this.playback;
    const playButton = this.frameRoot.querySelector('[data-action="togglePlayback"]');
    const label = isPlaying ? "Pause" : "Play";
    if (playButton && playButton.textContent !== label) playButton.textContent = label;
    const speedSelect = this.frameRoot.querySelector("select[data-speed]");
    if (speedSelect instanceof HTMLSelectElement && speedSelect.value !== `${speed}`) speedSelect.value = `${speed}`;
    this.frameRoot.style.setProperty("--step-duration", `${STEP_DURATION_MS / speed}ms`);
  }
}
