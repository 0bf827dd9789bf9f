/** Pointer and form input. `data-` attributes declare what each control does; see sim/rendering/controls.py. */

import { findTarget, parseQueryAttribute, readAsBase64 } from "../core/dom.js";
import { isEditKey } from "../core/player.js";
import { getTickInterval, roundToTick } from "../core/prefetch.js";
import { bindTouchSliders, getSliderValueAt } from "./touch-input.js";

/** @import { App } from "../core/app.js" */
/** @import { Control, Query } from "../core/types.js" */

const MAX_UPLOAD_BYTES = 5e6;

/** @param {App} app */
export function bindControls(app) {
  bindTouchSliders(app.root);
  bindClicks(app);
  bindFormControls(app);
  bindDragState(app);
  bindHover(app);
}

/** @param {App} app @param {Query} changes @param {Query} increments added to the parameters' requested values */
export function submitChanges({ player, playback }, changes, increments = {}) {
  const applyChanges = () => {
    const sums = Object.entries(increments).map(([key, increment]) => [
      key,
      `${Number(player.requestedParameters[key] ?? 0) + Number(increment)}`,
    ]);
    if ("step" in changes) playback.pause();
    player.changeParameters({ ...changes, ...Object.fromEntries(sums) });
  };
  // An edit applies to the result of the previous edits.
  if (Object.keys(changes).some(isEditKey)) player.runWhenReady(applyChanges);
  else player.runInOrder(applyChanges);
}

/** @param {App} app */
function bindClicks(app) {
  let wasSingleClickControl = false;
  app.root.addEventListener("click", (event) => {
    const control = findTarget(event, "[data-set], [data-add], [data-action]");
    const clickedMenu = findTarget(event, "details.menu");
    for (const menu of app.root.querySelectorAll("details.menu[open]")) {
      if (menu !== clickedMenu || findTarget(event, "a, [data-action]")) menu.removeAttribute("open");
    }
    // Remove focus after a pointer click, so that the space bar toggles playback instead of clicking again.
    if (event.detail) findTarget(event, 'button, a, summary, [role="button"]')?.blur();
    // A `data-single-click` button reorders rows, so a double click's second half would hit another row's button.
    const isSingleClickControl = Boolean(control?.matches("[data-single-click]"));
    if (event.detail > 1 && (isSingleClickControl || wasSingleClickControl)) return;
    wasSingleClickControl = isSingleClickControl;
    if (control?.dataset.pick) pickHeatmapCell(app, control, event);
    else if (control && !control.closest("[data-setting]")) activateControl(app, control);
  });
}

/** @param {App} app */
function bindFormControls(app) {
  const { root, player, playback, prefetcher } = app;
  root.addEventListener("input", (event) => {
    const control = /** @type {HTMLInputElement} */ (event.target);
    const { setting } = control.dataset;
    if (setting === "step") {
      const step = control.valueAsNumber;
      playback.pause();
      player.runWhenReady(() => player.seek(step));
    } else if (setting && control.type === "range") {
      const value = String(roundToTick(control.valueAsNumber, getTickInterval(control)));
      player.runInOrder(() => player.changeParameters({ [setting]: value }));
      prefetcher.setActiveSlider(control);
    }
  });

  let isPointerInput = false;
  for (const type of ["keydown", "pointerdown"]) root.addEventListener(type, () => (isPointerInput = type === "pointerdown"));
  root.addEventListener("change", (event) => {
    const control = /** @type {HTMLInputElement} */ (event.target);
    if (control.dataset.speed !== undefined) playback.setSpeed(Number(control.value));
    else if (control.matches(':is(select, [type="checkbox"], [type="file"])[data-setting]')) void submitControlValue(app, control);
    if (control.matches("select") && isPointerInput) control.blur();
  });
}

/** An auto-repeating arrow key on a slider counts as a drag. @param {App} app */
function bindDragState({ root, player }) {
  root.addEventListener("keydown", (event) => {
    if (event.repeat && event.key.startsWith("Arrow") && findTarget(event, ".slider")) player.isDragging = true;
  });
  root.addEventListener("pointerdown", (event) => {
    player.isDragging = Boolean(findTarget(event, 'input[type="range"]:enabled'));
  });
  for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) {
    window.addEventListener(type, () => player.isDragging && player.endDrag());
  }
}

/** Hover and focus highlight linked elements, and select the slider to prefetch. @param {App} app */
function bindHover({ root, player, prefetcher, view }) {
  /** @type {EventTarget | null} */
  let hoveredTarget = null;
  // Not "pointerover", which also fires when the frame changes under a stationary pointer.
  for (const type of ["pointermove", "pointerdown", "focusin"]) {
    root.addEventListener(type, (event) => {
      const slider = findTarget(event, ".slider")?.querySelector("input") ?? undefined;
      if (event.target === hoveredTarget || (player.isDragging && !slider)) return;
      hoveredTarget = event.target;
      view.setHighlight(findTarget(event, "[data-link]")?.dataset.link);
      const isPointerOnSlider = slider && event.target === slider && event instanceof PointerEvent;
      prefetcher.setActiveSlider(slider, isPointerOnSlider ? getSliderValueAt(slider, event.clientX) : undefined);
    });
  }
  player.on("open", () => view.setHighlight(undefined));
}

/** @param {App} app @param {Control} control */
function activateControl(app, control) {
  const { set, add, action } = control.dataset;
  if (set || add) {
    submitChanges(app, parseQueryAttribute(set), parseQueryAttribute(add));
    if (action) app.player.runInOrder(() => app.actions[action](control));
  } else if (action) {
    app.actions[action](control);
  }
}

/** Set the `data-pick` parameter to the clicked cell's name. @param {App} app @param {Control} heatmap @param {MouseEvent} event */
function pickHeatmapCell(app, heatmap, { clientX, clientY }) {
  const { left, top, width, height } = heatmap.getBoundingClientRect();
  /** @type {string[][]} */
  const nameRows = JSON.parse(heatmap.firstElementChild?.getAttribute("data-names") ?? "[]");
  const row = nameRows[Math.floor(((clientY - top) / height) * nameRows.length)];
  const name = row?.[Math.floor(((clientX - left) / width) * row.length)];
  if (name) submitChanges(app, { ...parseQueryAttribute(heatmap.dataset.set), [String(heatmap.dataset.pick)]: name });
}

/** @param {App} app @param {HTMLInputElement} control a select, a checkbox or a file input */
async function submitControlValue(app, control) {
  const { setting = "", set } = control.dataset;
  let value = control.type === "checkbox" ? (control.checked ? "1" : "0") : control.value;
  const file = control.files?.[0];
  if (file) {
    control.value = "";
    if (file.size > MAX_UPLOAD_BYTES) {
      return app.statusBar.showMessage(`${file.name} is over the limit of ${MAX_UPLOAD_BYTES / 1e6} MB.`);
    }
    value = `${await readAsBase64(file)}:${file.name}`;
  }
  const option = control.querySelector("option:checked");
  if (option instanceof HTMLElement && option.dataset.action) app.actions[option.dataset.action](option);
  else submitChanges(app, { ...parseQueryAttribute(set), [setting]: value });
}
