/** Keyboard shortcuts. A presentation remote sends PageUp and PageDown. */

import { findTarget } from "../core/dom.js";

/** @import { App } from "../core/app.js" */

/** @type {Record<string, string>} */
const ACTIONS_BY_KEY = {
  ArrowRight: "stepForward",
  PageDown: "stepForward",
  ArrowLeft: "stepBack",
  PageUp: "stepBack",
  ArrowDown: "nextSubstep",
  ArrowUp: "previousSubstep",
  " ": "togglePlayback",
  Home: "seekStart",
  End: "seekEnd",
  p: "togglePresentation",
  h: "toggleAnswers",
  ".": "toggleAnswers", // a remote's "blank screen" button sends "." or "b"
  b: "toggleAnswers",
  d: "toggleTheme",
  "?": "showShortcuts",
  Escape: "dismissOverlay",
};

/** @param {App} app */
export function bindKeyboard({ root, actions }) {
  const handleKeyDown = (/** @type {KeyboardEvent} */ event) => {
    const key = event.key?.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const customButton = findTarget(event, '[role="button"], [data-set][tabindex]');
    if (customButton && (key === "Enter" || key === " ")) {
      dispatchClick(customButton);
    } else if (key === "s" && !isHandledByTarget(event, key)) {
      dispatchClick(root.querySelector(".controls .primary"));
    } else if (Object.hasOwn(ACTIONS_BY_KEY, key) && !isHandledByTarget(event, key) && actions[ACTIONS_BY_KEY[key]]) {
      actions[ACTIONS_BY_KEY[key]](root);
      if (key === "Escape") return; // its default action closes a dialog
    } else {
      return;
    }
    event.preventDefault();
  };
  window.addEventListener("keydown", handleKeyDown, { capture: true });
}

/** SVG elements have no `click` method. @param {Element | null} element */
function dispatchClick(element) {
  element?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

/** Whether the focused control has its own behavior for `key`. @param {KeyboardEvent} event @param {string} key */
function isHandledByTarget(event, key) {
  const isInside = (/** @type {string} */ selector) => Boolean(findTarget(event, selector));
  if (key === "Escape") return false;
  if (isInside("textarea, dialog[open]")) return true;
  if (key.startsWith("Page")) return false;
  if (isInside('input[type="text"], select')) return true;
  if (key === " ") return isInside('button, summary, input[type="checkbox"], input[type="file"]');
  if (key === "ArrowUp" || key === "ArrowDown") return isInside(".slider, .table");
  return key.length > 1 && isInside(".slider");
}
