/** The controls of an exported HTML file. Those without recorded frames are removed or disabled. */

import { createElement, parseQueryAttribute } from "../core/dom.js";
import { findNearestTick } from "../transports/recording.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */
/** @import { SliderTicks } from "../transports/recording.js" */

const FROZEN_TOOLTIP = "Frozen in this saved copy";
const MAX_TICK_MARKS = 25;
const INTERACTIVE_ATTRIBUTES = ["data-set", "data-add", "data-action", "tabindex", "role", "aria-label", "aria-pressed"];

/** @param {DocumentFragment} page @param {SliderTicks} sliderTicks @param {Actions} actions */
export function freezeControls(page, sliderTicks, actions) {
  const selectAll = (/** @type {string} */ selector) => /** @type {NodeListOf<HTMLElement>} */ (page.querySelectorAll(selector));

  for (const element of selectAll('.presets, a.button, label.button, [data-action="exploreFigure"]')) element.remove();
  for (const link of selectAll("a[href]")) link.removeAttribute("href");
  for (const control of selectAll("[data-set], [data-add], [data-action], [data-setting]")) {
    const { setting } = control.dataset;
    if (setting && sliderTicks[setting] && control.matches('[type="range"]')) addTickMarks(control, sliderTicks[setting]);
    else if (!isRecordedControl(control.dataset, sliderTicks, actions)) disableControl(control);
  }
  for (const group of selectAll(".controls > div, .group")) group.hidden ||= !group.textContent?.trim();
  for (const hint of selectAll("[data-requires]")) {
    const hasClickTarget = hint.closest(".card")?.querySelector("[data-set]:not(:disabled)");
    if (hint.dataset.requires !== "click" || !hasClickTarget) hint.remove();
  }
}

/**
 * Whether a control other than a recorded slider leads only to recorded frames.
 * @param {DOMStringMap} dataset @param {SliderTicks} sliderTicks @param {Actions} actions
 */
export function isRecordedControl({ set, add, action, setting }, sliderTicks, actions) {
  if (setting) return setting === "step";
  if (add || (action && !actions[action])) return false;
  return Object.entries(parseQueryAttribute(set)).every(
    ([key, value]) => key === "step" || key === "beat" || sliderTicks[key]?.some((tick) => Number(tick) === Number(value)),
  );
}

/** @param {HTMLElement} slider @param {string[]} ticks */
function addTickMarks(slider, ticks) {
  slider.setAttribute("step", "any"); // the exported value may not be a multiple of `step`
  if (ticks.length > MAX_TICK_MARKS) return;
  const datalist = createElement("datalist", { id: `ticks-${slider.dataset.setting}` });
  datalist.append(...ticks.map((tick) => new Option("", tick)));
  slider.setAttribute("list", datalist.id);
  slider.after(datalist);
}

/** A control that displays a value is disabled; a button that only runs a command is removed. @param {HTMLElement} control */
function disableControl(control) {
  if (control.matches("button:not([aria-pressed], .card *)")) control.remove();
  else if (control.matches("button, input, select, textarea")) Object.assign(control, { disabled: true, title: FROZEN_TOOLTIP });
  else for (const name of INTERACTIVE_ATTRIBUTES) control.removeAttribute(name);
}

/** Snap each slider to a recorded tick, so that its thumb agrees with the frame. @param {App} app @param {SliderTicks} sliderTicks */
export function bindSliderSnapping({ root, player, prefetcher }, sliderTicks) {
  let isKeyboardInput = false;
  for (const type of ["keydown", "pointerdown"]) root.addEventListener(type, () => (isKeyboardInput = type === "keydown"));
  const snapSlider = (/** @type {Event} */ event) => {
    const slider = /** @type {HTMLInputElement} */ (event.target);
    const { setting = "" } = slider.dataset;
    const ticks = sliderTicks[setting];
    if (!ticks) return;
    event.stopPropagation();
    const previousTick = player.requestedParameters[setting];
    let tick = findNearestTick(ticks, slider.valueAsNumber);
    // An arrow key moves by less than the distance between two ticks.
    if (tick === previousTick && isKeyboardInput) {
      tick = ticks[ticks.indexOf(previousTick) + Math.sign(slider.valueAsNumber - Number(previousTick))] ?? previousTick;
    }
    slider.value = tick;
    if (tick !== previousTick) player.changeParameters({ [setting]: tick });
    prefetcher.setActiveSlider(slider);
  };
  root.addEventListener("input", snapSlider, { capture: true });
}
