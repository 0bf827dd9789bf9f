/** Navigates through a tour's scenes, and appends scenes to the user's tour. The engine parses and edits tours. */

import { createElement } from "../core/dom.js";
import { createId, sessionStore } from "../storage/web-storage.js";
import { formatLink, parseLink } from "./links.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions, Control } from "../core/types.js" */
/** @import { Autosave } from "../storage/autosave.js" */
/** @import { Router } from "./router.js" */
/** @typedef {{link: string, caption: string, until: number | null}} TourScene `until` is its last step */
/** @typedef {{id?: string, scenes: TourScene[], sceneIndex: number}} ActiveTour */

const STORAGE_KEY = "walk";
const BOUNDARY_MESSAGE_DURATION_MS = 2000;
const CONFIRMATION_DURATION_MS = 3000;
const TOUR_BAR_MARKUP = `<b></b><p aria-live="polite"></p>
  <button data-action="previousScene" aria-label="Previous scene" title="Previous scene">‹</button>
  <button data-action="nextScene" aria-label="Next scene" title="Next scene">›</button>
  <button data-action="endTour" aria-label="Leave the tour" title="Leave the tour">✕</button>`;

export class TourNavigator {
  #tour = loadActiveTour();

  /** @param {App} app @param {Router} router */
  constructor(app, router) {
    this.app = app;
    this.router = router;
    this.tourBar = createElement("aside", { className: "tour-bar", ariaLabel: "Tour", innerHTML: TOUR_BAR_MARKUP });
    app.frameRoot.after(this.tourBar);
    app.playback.interceptStep = (direction) => this.#interceptStep(direction);
    app.player.on("navigate", () => this.#syncPosition());
    app.player.on("up-to-date", () => this.#renderTourBar());
    this.#renderTourBar();

    /** @type {Actions} */
    this.actions = {
      startTour: (control) => app.player.runWhenReady(() => this.#startTour(control)),
      nextScene: () => this.#openScene((this.#tour?.sceneIndex ?? 0) + 1),
      previousScene: () => this.#openScene((this.#tour?.sceneIndex ?? 0) - 1),
      endTour: () => {
        saveActiveTour((this.#tour = null));
        this.#renderTourBar();
      },
    };
  }

  /** Undefined while another lesson is open, which suspends the tour. */
  get #currentScene() {
    const { currentLesson, currentFrame } = this.app.player;
    const scene = this.#tour?.scenes[this.#tour.sceneIndex];
    return scene && parseLink(scene.link)[0] === currentLesson && currentFrame ? scene : undefined;
  }

  /** @param {Control} control */
  #startTour(control) {
    // The frame for the last keystroke may have detached `control`.
    const container = control.closest(".frame-root [data-scenes]") ?? this.app.frameRoot.querySelector("[data-scenes]");
    this.#tour = { id: createId(), scenes: JSON.parse(container?.getAttribute("data-scenes") ?? "[]"), sceneIndex: 0 };
    this.#openScene(Number(control.dataset.sceneIndex ?? 0));
  }

  /** Each history entry records its scene index, so that Back and Forward also move through the tour. */
  #syncPosition() {
    const tour = this.#tour;
    const { entryState } = this.router;
    const id = tour?.id ?? "";
    if (entryState.tourPosition === undefined) entryState.tourPosition = tour && { id, index: tour.sceneIndex };
    if (!tour) return;
    tour.sceneIndex = entryState.tourPosition?.id === id ? entryState.tourPosition.index : -1;
    saveActiveTour(tour);
  }

  /** Open the adjacent scene, and return true, if a step would leave this scene's range. @param {number} direction */
  #interceptStep(direction) {
    const { step, currentFrame } = this.app.player;
    const scene = this.#currentScene;
    if (!this.#tour || !scene || !currentFrame) return false;
    // NaN for a named step, so that stepping back from it always leaves the scene.
    const firstStep = Number(parseLink(scene.link)[1].step ?? currentFrame.lastStep);
    const staysInScene = direction > 0 ? step < Math.min(scene.until ?? Infinity, currentFrame.lastStep) : step > firstStep;
    if (!staysInScene) this.#openScene(this.#tour.sceneIndex + direction, direction < 0);
    return !staysInScene;
  }

  /** @param {number} sceneIndex */
  #openScene(sceneIndex, atLastStep = false) {
    const scene = this.#tour?.scenes[sceneIndex];
    if (!this.#tour || !scene) {
      const message = sceneIndex < 0 ? "This is the first scene." : "The end of the tour.";
      return this.app.statusBar.showMessage(message, BOUNDARY_MESSAGE_DURATION_MS);
    }
    this.#tour.sceneIndex = sceneIndex;
    const [lesson, query] = parseLink(scene.link);
    this.router.openLink(formatLink(lesson, { v: "1", ...query, ...(atLastStep && { step: `${scene.until ?? "end"}` }) }));
  }

  #renderTourBar() {
    const scene = this.#currentScene;
    if (this.tourBar.hidden !== !scene) this.tourBar.hidden = !scene;
    if (!this.#tour || !scene) return;
    const [positionElement, captionElement] = this.tourBar.children;
    const position = `${this.#tour.sceneIndex + 1} / ${this.#tour.scenes.length}`;
    if (positionElement.textContent !== position) positionElement.textContent = position;
    if (captionElement.textContent !== scene.caption) captionElement.textContent = scene.caption;
  }
}

/** The stored field names are those of release 0.1.0. @returns {ActiveTour | null} */
function loadActiveTour() {
  const stored = sessionStore.readItem(STORAGE_KEY);
  return stored && { id: stored.id, scenes: stored.stops, sceneIndex: stored.at };
}

/** @param {ActiveTour | null} tour */
function saveActiveTour(tour) {
  sessionStore.writeItem(STORAGE_KEY, tour && { id: tour.id, stops: tour.scenes, at: tour.sceneIndex });
}

/** @param {App} app @param {Router} router @param {Autosave} autosave @returns {Actions} */
export function createTourEditingActions({ player, statusBar }, router, autosave) {
  /** @param {string} link */
  async function appendScene(link) {
    try {
      const { diagnostics, libraryUpdates } = await autosave.editLatestDocument("tours", { "add.scene": link });
      if (diagnostics.length) statusBar.showMessage(diagnostics.join("\n"));
      else if (!autosave.documentStore.isFull) {
        statusBar.showMessage(`Added to your tour, “${libraryUpdates?.tours.name}”. See it under Tours.`, CONFIRMATION_DURATION_MS);
      }
    } catch (error) {
      statusBar.showError(error);
    }
  }
  let appendQueue = Promise.resolve();
  return {
    addToTour: () =>
      player.runWhenReady(() => {
        const link = router.currentLink;
        appendQueue = appendQueue.then(() => appendScene(link));
      }),
  };
}
