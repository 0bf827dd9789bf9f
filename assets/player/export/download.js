/** File downloads. */

import { createElement } from "../core/dom.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions, Query } from "../core/types.js" */

const OBJECT_URL_LIFETIME_MS = 60_000;
const PROGRESS_MESSAGE_DURATION_MS = 600_000;

/** @param {Blob} content @param {string} fileName */
export function saveBlob(content, fileName) {
  const href = URL.createObjectURL(content);
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

/** Save a file that the engine creates. @param {App} app @param {string} lesson @param {Query} query @param {string} kind */
export async function downloadFile({ transport, statusBar }, lesson, query, kind) {
  const controller = new AbortController();
  statusBar.showMessage("Making the file…", PROGRESS_MESSAGE_DURATION_MS, { label: "Cancel", onClick: () => controller.abort() });
  try {
    const file = await transport.fetchFile(lesson, query, kind, controller.signal);
    saveBlob(file, file.name);
    statusBar.clearMessage();
  } catch (error) {
    if (controller.signal.aborted) return;
    statusBar.clearMessage();
    statusBar.showError(error);
  }
}

/** @param {App} app @returns {Actions} */
export function createDownloadActions(app) {
  const { player } = app;
  return {
    downloadFile: ({ dataset }) =>
      player.runWhenReady(() => void downloadFile(app, player.requestedLesson, player.requestedParameters, dataset.kind ?? "")),
  };
}
