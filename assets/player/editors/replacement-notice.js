/** Shows a message with a Restore button when a preset or a menu overwrites the user's input. */

import { findTarget } from "../core/dom.js";
import { formatLink, parseLink } from "../navigation/links.js";
import { isPackedModel } from "../storage/document-store.js";

/** @import { App } from "../core/app.js" */
/** @import { Query } from "../core/types.js" */
/** @import { Router } from "../navigation/router.js" */
/** @typedef {{lesson: string, query: Query, presetQuery: Query, isLinkClick: boolean}} Snapshot */

const USER_VALUE_KEYS = ["policy", "initial", "edits"];

/** @param {App} app @param {Router} router */
export function bindReplacementNotice({ root, player, statusBar }, router) {
  /** The state before the link or the menu took effect. @type {Snapshot | undefined} */
  let snapshot;

  /** @param {boolean} isLinkClick */
  function takeSnapshot(isLinkClick) {
    const [, presetQuery] = parseLink(root.querySelector(".presets [aria-current]")?.getAttribute("href") ?? "");
    snapshot = { lesson: player.requestedLesson, query: player.requestedParameters, presetQuery, isLinkClick };
  }
  const options = { capture: true };
  root.addEventListener("click", (event) => findTarget(event, "main a[href]") && player.runAfterEdits(() => takeSnapshot(true)), options);
  root.addEventListener("change", (event) => findTarget(event, ".menus select") && takeSnapshot(false), options);

  player.on("up-to-date", ({ query, diagnostics }) => {
    const previous = snapshot;
    snapshot = undefined;
    if (previous?.lesson !== player.requestedLesson) return;
    const messages = listReplacementMessages(previous, query);
    const button = { label: "Restore", onClick: () => router.openLink(formatLink(previous.lesson, previous.query)) };
    if (messages.length) statusBar.showMessage([...diagnostics, messages.join(" ")].join("\n"), undefined, button);
  });
}

/** @param {Snapshot} snapshot @param {Query} nextQuery */
export function listReplacementMessages({ query, presetQuery, isLinkClick }, nextQuery) {
  // A value that the active preset set is not the user's input.
  const isOverwritten = (/** @type {string} */ key) => ![undefined, "", nextQuery[key], presetQuery[key]].includes(query[key]);
  const isModelOverwritten = (isPackedModel(query.model) && isOverwritten("model")) || ["draft", "text"].some(isOverwritten);
  // Choosing a model or episodes from a menu replaces them intentionally, so only a link reports that.
  return [
    isLinkClick && isModelOverwritten && "This replaced your model.",
    isLinkClick && isOverwritten("typed") && "This replaced your episodes.",
    USER_VALUE_KEYS.some(isOverwritten) && "This reset the values that you entered.",
  ].filter(Boolean);
}
