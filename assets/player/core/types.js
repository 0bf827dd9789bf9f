/** Types that the whole player shares. Only JSDoc imports this module, so the browser never loads it. */

/** @typedef {Readonly<Record<string, string>>} Query a link's parameters, including `step` and `beat` (the substep) */

/**
 * The page that the engine rendered for one query.
 * @typedef {object} Frame
 * @property {string[]} lines its markup
 * @property {Query} query in canonical form, as the URL should hold it
 * @property {number} lastStep the timeline's final step
 * @property {number} substepCount the substeps that follow substep 0 of this step
 * @property {number} duration how long playback stays on this frame, in steps
 * @property {number} nextTimeSlice the time slice to request next, or 0 if the frame is final
 * @property {string[]} diagnostics
 * @property {Record<string, LibraryUpdate>} [libraryUpdates] caused by the query's edits, by document kind
 * @property {number} size the characters of markup that it adds to memory
 */

/** @typedef {{actions: ("save" | "close" | "copy")[], name: string}} LibraryUpdate */

/** @typedef {HTMLElement | SVGElement} Control */

/** @typedef {Record<string, (control: Control) => unknown>} Actions handlers by `data-action` name */

export {};
