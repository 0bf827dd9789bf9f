/** "Copy link". It falls back to a dialog if the clipboard is unavailable or the URL is too long. */

import { downloadFile } from "../export/download.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */
/** @import { Router } from "./router.js" */

const MAX_SHARED_URL_LENGTH = 8000; // mail and slide programs truncate longer URLs
const CONFIRMATION_DURATION_MS = 2000;

/** @param {App} app @param {Router} router @returns {Actions} */
export function createShareActions(app, router) {
  async function copyLink() {
    const url = router.baseUrl.href + router.currentLink.replace(/^\.\//, "");
    try {
      if (url.length > MAX_SHARED_URL_LENGTH) return showShareDialog(url);
      await navigator.clipboard.writeText(url);
      app.statusBar.showMessage("Link copied.", CONFIRMATION_DURATION_MS);
    } catch {
      showShareDialog(url);
    }
  }

  /** @param {string} url */
  function showShareDialog(url) {
    const dialog = /** @type {HTMLDialogElement} */ (app.root.querySelector("dialog.share-dialog"));
    const textarea = /** @type {HTMLTextAreaElement} */ (dialog.querySelector("textarea"));
    dialog.classList.toggle("long", url.length > MAX_SHARED_URL_LENGTH);
    textarea.value = url;
    dialog.showModal();
    textarea.select();
  }

  return {
    copyLink: () => app.player.runWhenReady(() => void copyLink()),
    saveScene: () => downloadFile(app, "tours", { "add.scene": router.currentLink }, "tour"),
  };
}
