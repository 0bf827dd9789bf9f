/** Manual and timed movement along the timeline. Emits "playback-change" on the player. */

/** @import { Player } from "./player.js" */

/** The duration of a step at speed 1. */
export const STEP_DURATION_MS = 500;
/** At this speed and above, playback skips substeps. */
const SKIP_SUBSTEPS_SPEED = 4;

export class Playback {
  isPlaying = false;
  speed = 1;
  /** Returns true to consume a manual step, as a tour does to change scene. @type {(direction: number) => boolean} */
  interceptStep = () => false;

  /** After a manual step forward, that step's substeps play even though `isPlaying` is false. */
  #isPlayingSubsteps = false;
  #timerId = 0;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    player.on("request", () => clearTimeout(this.#timerId));
    player.on("up-to-date", () => this.#scheduleNextFrame());
    player.on("error", () => player.isUpToDate || this.pause());
  }

  play() {
    this.isPlaying = true;
    this.player.emit("playback-change");
    this.#scheduleNextFrame();
  }

  pause() {
    this.isPlaying = this.#isPlayingSubsteps = false;
    clearTimeout(this.#timerId);
    this.player.emit("playback-change");
  }

  /** Play or pause. On the last step, playback restarts from step 0. */
  toggle() {
    const { player } = this;
    if (this.isPlaying) return this.pause();
    player.runWhenReady(() => {
      if (player.step === player.currentFrame?.lastStep) player.seek(0);
      this.play();
    });
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.player.emit("playback-change");
  }

  seekStart() {
    this.#runPaused(() => this.player.seek(0));
  }

  seekEnd() {
    this.#runPaused(() => this.player.seek(this.player.currentFrame?.lastStep ?? 0));
  }

  /** @param {number} direction 1 or −1 */
  moveStep(direction) {
    const { player } = this;
    this.#runPaused(() => {
      const step = player.step + direction;
      if (this.interceptStep(direction) || step < 0 || step > (player.currentFrame?.lastStep ?? 0)) return;
      this.#isPlayingSubsteps = direction > 0;
      player.seek(step);
    });
  }

  /** @param {number} direction 1 or −1 */
  moveSubstep(direction) {
    const { player } = this;
    this.#runPaused(() => {
      const substep = Number(player.requestedParameters.beat ?? 0) + direction;
      if (substep >= 0 && substep <= (player.currentFrame?.substepCount ?? 0)) player.seek(player.step, substep);
    });
  }

  /** Once the timeline is known, pause and run `command`. @param {() => void} command */
  #runPaused(command) {
    this.player.runWhenReady(() => {
      this.pause();
      command();
    });
  }

  #scheduleNextFrame() {
    const { player } = this;
    const frame = player.currentFrame;
    clearTimeout(this.#timerId);
    if (!frame || !player.isUpToDate || player.isDragging || !(this.isPlaying || this.#isPlayingSubsteps)) return;
    const substep = Number(frame.query.beat ?? 0);
    const delayMs = (STEP_DURATION_MS * frame.duration) / this.speed;
    if (substep < frame.substepCount && this.speed < SKIP_SUBSTEPS_SPEED) {
      this.#timerId = setTimeout(() => player.seek(player.step, substep + 1), delayMs);
    } else if (this.isPlaying && player.step < frame.lastStep) {
      this.#timerId = setTimeout(() => player.seek(player.step + 1), delayMs);
    } else {
      this.pause();
    }
  }
}
