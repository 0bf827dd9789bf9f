/** Text boxes: submits typed text, then resets each box or marks it invalid according to the engine's response. */

import { parseQueryAttribute } from "../core/dom.js";
import { submitChanges } from "./controls.js";

/** @import { App } from "../core/app.js" */
/** @import { Query } from "../core/types.js" */
/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextBox */

const TEXT_BOX_SELECTOR = ':is(textarea, input[type="text"])[data-setting]';
/** Boxes whose whole text was replaced, which starts a new document, until the engine responds. @type {WeakSet<TextBox>} */
const replacedBoxes = new WeakSet();

/** @param {App} app */
export function bindTextBoxes(app) {
  const { root, player } = app;
  /** The changes submitted since the last up-to-date frame. @type {Query} */
  let submittedChanges = {};
  /** Each box's text in the last up-to-date frame. @type {WeakMap<TextBox, string>} */
  const acceptedTexts = new WeakMap();
  let isReplacingAll = false;
  let isNewPage = false;

  root.addEventListener("beforeinput", ({ target }) => {
    isReplacingAll = isTextBox(target) && target.selectionStart === 0 && target.selectionEnd === target.value.length;
  });
  root.addEventListener("input", ({ target }) => {
    if (!isTextBox(target) || target.dataset.live === undefined) return;
    if (isReplacingAll) replacedBoxes.add(target);
    isReplacingAll = false;
    player.changeParameters(readChanges(target));
  });
  root.addEventListener("change", ({ target }) => {
    if (!isTextBox(target) || target.dataset.live !== undefined) return;
    submitChanges(app, readChanges(target));
    if (target.dataset.append !== undefined) resetTextBox(target); // so that the next item can be typed at once
  });

  /** Put a rejected item back into its `data-append` box. */
  function restoreRejectedItem() {
    const appendBox = listTextBoxes(root).find((box) => box.dataset.append !== undefined && !box.value);
    if (appendBox) appendBox.value = submittedChanges[getQueryKey(appendBox)] ?? "";
  }

  player.on("change", (changes) => (submittedChanges = { ...submittedChanges, ...changes }));
  player.on("open", () => (isNewPage = true));
  player.on("error", () => {
    restoreRejectedItem();
    [submittedChanges, isNewPage] = [{}, false];
  });
  player.on("reconnect", () => {
    const dirtyTexts = readDirtyTexts(root);
    if (Object.keys(dirtyTexts).length) submitChanges(app, dirtyTexts);
  });
  player.on("up-to-date", ({ diagnostics, libraryUpdates = {} }) => {
    if (player.isDragging) return;
    const isRejected = diagnostics.length > 0 && !Object.keys(libraryUpdates).length;
    if (isRejected) restoreRejectedItem();
    for (const box of listTextBoxes(root)) {
      const { value, defaultValue, dataset } = box;
      const isSubmitted = submittedChanges[getQueryKey(box)] === value && (isRejected || dataset.append === undefined);
      const hasNewText = isNewPage || (acceptedTexts.get(box) ?? defaultValue) !== defaultValue;
      acceptedTexts.set(box, defaultValue);
      // Rejected text stays for correction. A rejected number is reset, or it would appear to be in effect.
      if (hasNewText || value === defaultValue || (isSubmitted && (!isRejected || isNumeric(defaultValue)))) resetTextBox(box);
      else if (isSubmitted) setValidationError(box, diagnostics[0]);
    }
    [submittedChanges, isNewPage] = [{}, false];
  });
}

/** The text of each box that differs from the frame's, by query key. @param {Element} root @returns {Query} */
export function readDirtyTexts(root) {
  const dirtyBoxes = listTextBoxes(root).filter((box) => box.value !== box.defaultValue);
  return Object.fromEntries(dirtyBoxes.map((box) => [getQueryKey(box), box.value]));
}

/** @param {EventTarget | null} target @returns {target is TextBox} */
export const isTextBox = (target) => target instanceof Element && target.matches(TEXT_BOX_SELECTOR);

/** @param {Element} root */
const listTextBoxes = (root) => [.../** @type {NodeListOf<TextBox>} */ (root.querySelectorAll(TEXT_BOX_SELECTOR))];

/** @param {TextBox} box */
const getQueryKey = (box) => (replacedBoxes.has(box) && box.dataset.replace) || String(box.dataset.setting);

/** @param {TextBox} box @returns {Query} */
const readChanges = (box) => ({ ...parseQueryAttribute(box.dataset.set), [getQueryKey(box)]: box.value });

/** @param {string} text */
const isNumeric = (text) => text !== "" && Number.isFinite(Number(text));

/** @param {TextBox} box */
function resetTextBox(box) {
  replacedBoxes.delete(box);
  if (box.value !== box.defaultValue) box.value = box.defaultValue;
  if (box.validity.customError) setValidationError(box, "");
}

/** @param {TextBox} box @param {string} message empty to clear the error */
function setValidationError(box, message) {
  box.setCustomValidity(message);
  box.ariaInvalid = message ? "true" : null;
}
