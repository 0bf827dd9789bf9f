/** Small DOM helpers. */

/** @import { Control, Query } from "./types.js" */

/**
 * @template {keyof HTMLElementTagNameMap} TagName
 * @param {TagName} tagName
 * @param {Partial<HTMLElementTagNameMap[TagName]>} [properties]
 * @returns {HTMLElementTagNameMap[TagName]}
 */
export function createElement(tagName, properties) {
  return Object.assign(document.createElement(tagName), properties);
}

/**
 * The event's target, or its closest ancestor, that matches `selector`.
 * @param {Event} event @param {string} selector @returns {Control | null}
 */
export function findTarget(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {string | undefined} json the value of an attribute such as `data-set` @returns {Query} */
export function parseQueryAttribute(json) {
  return JSON.parse(json ?? "{}");
}

/** @param {Blob} blob @returns {Promise<string>} */
export function readAsBase64(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.readAsDataURL(blob);
  });
}
