/** Presentation features: full screen, masked answers, the color theme and the list of shortcuts. */

import { localStore } from "../storage/web-storage.js";

/** @import { Actions } from "../core/types.js" */

/** @param {HTMLElement} root @returns {Actions} */
export function createPresenterActions(root) {
  /** @param {boolean} isPresenting */
  function setPresenting(isPresenting) {
    root.classList.toggle("presenting", isPresenting);
    // If the browser denies full screen, the page still fills its window.
    if (isPresenting) document.documentElement.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) void document.exitFullscreen();
  }
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || setPresenting(false));
  root.style.colorScheme = localStore.readItem("theme") ?? "";

  return {
    togglePresentation: () => setPresenting(!root.classList.contains("presenting")),
    toggleAnswers: () => root.classList.toggle("masked"),
    showShortcuts: () => /** @type {HTMLDialogElement | null} */ (root.querySelector("dialog.shortcuts"))?.showModal(),
    toggleTheme() {
      const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const nextTheme = (root.style.colorScheme || systemTheme) === "dark" ? "light" : "dark";
      root.style.colorScheme = nextTheme === systemTheme ? "" : nextTheme;
      localStore.writeItem("theme", root.style.colorScheme);
    },
    dismissOverlay() {
      const openMenu = root.querySelector("details.menu[open]");
      if (openMenu) openMenu.removeAttribute("open");
      else if (!root.querySelector("dialog[open]")) setPresenting(false);
    },
  };
}
