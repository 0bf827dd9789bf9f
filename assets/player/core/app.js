/** Assembles the components that every host needs. None depends on the subject matter or on a specific transport. */

import { bindControls } from "../input/controls.js";
import { bindKeyboard } from "../input/keyboard.js";
import { bindTextBoxes } from "../input/text-boxes.js";
import { createPresenterActions } from "../view/presenter.js";
import { StatusBar } from "../view/status.js";
import { View } from "../view/view.js";
import { createElement } from "./dom.js";
import { FrameCache } from "./frame-cache.js";
import { Playback } from "./playback.js";
import { Player } from "./player.js";
import { Prefetcher } from "./prefetch.js";

/** @import { Transport } from "../transports/transport.js" */
/** @import { Actions } from "./types.js" */

export class App {
  /** @param {Transport} transport */
  constructor(transport) {
    this.transport = transport;
    this.root = document.body.appendChild(createElement("div", { className: "lab" }));
    this.frameRoot = this.root.appendChild(createElement("div", { className: "frame-root" }));
    const player = (this.player = new Player(new FrameCache(transport)));
    const playback = (this.playback = new Playback(player));
    this.view = new View(this.frameRoot, player, playback);
    this.prefetcher = new Prefetcher(player, playback);
    this.statusBar = new StatusBar(this.root, player);

    /** The handlers for `data-action` and for keyboard shortcuts. Each host adds its own. @type {Actions} */
    this.actions = {
      stepForward: () => playback.moveStep(1),
      stepBack: () => playback.moveStep(-1),
      nextSubstep: () => playback.moveSubstep(1),
      previousSubstep: () => playback.moveSubstep(-1),
      seekStart: () => playback.seekStart(),
      seekEnd: () => playback.seekEnd(),
      togglePlayback: () => playback.toggle(),
      startPlayback: () => playback.play(),
      ...createPresenterActions(this.root),
    };
    bindControls(this);
    bindTextBoxes(this);
    bindKeyboard(this);
  }
}
