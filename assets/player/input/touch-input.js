/** Chromium's sliders ignore the first 15 px of a touch drag, which prevents small changes. This tracks them too. */

const THUMB_WIDTH_PX = 16;
const JITTER_TOLERANCE_PX = 2;

/** @param {HTMLElement} root */
export function bindTouchSliders(root) {
  /** The start of the current touch, until the browser's own dragging begins. @type {PointerEvent | undefined} */
  let touchStart;
  root.addEventListener("pointerdown", (event) => {
    touchStart = event.pointerType === "touch" ? event : undefined;
  });
  root.addEventListener("input", (event) => {
    if (event.isTrusted) touchStart = undefined;
  });
  root.addEventListener("pointermove", ({ target: slider, pointerId, clientX, clientY }) => {
    if (touchStart?.pointerId !== pointerId || !(slider instanceof HTMLInputElement && slider.type === "range")) return;
    const mayBeScroll = Math.abs(clientX - touchStart.clientX) < Math.abs(clientY - touchStart.clientY) + JITTER_TOLERANCE_PX;
    if (mayBeScroll) return;
    const previousValue = slider.value;
    if (!slider.disabled) slider.valueAsNumber = getSliderValueAt(slider, clientX);
    if (slider.value !== previousValue) slider.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

/** The value that a click at `clientX` would select. @param {HTMLInputElement} slider @param {number} clientX */
export function getSliderValueAt(slider, clientX) {
  const { left, width } = slider.getBoundingClientRect();
  const [min, max] = [Number(slider.min), Number(slider.max)];
  const fraction = (clientX - left - THUMB_WIDTH_PX / 2) / (width - THUMB_WIDTH_PX);
  return min + Math.min(Math.max(fraction, 0), 1) * (max - min);
}
