/** Renders the saved documents into each empty `data-library` element of a frame, and handles their actions. */

import { createElement, parseQueryAttribute } from "../core/dom.js";
import { submitChanges } from "../input/controls.js";
import { DOCUMENT_KINDS, hasContent, pickDocumentParameters } from "../storage/document-store.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */
/** @import { Router } from "../navigation/router.js" */
/** @import { Autosave } from "../storage/autosave.js" */
/** @import { DocumentKind, SavedDocument } from "../storage/document-store.js" */
/** @typedef {{id: string, label: string, isOpen: boolean}} ListItem */

const UNDO_TIMEOUT_MS = 30_000;

/** @param {App} app @param {Router} router @param {Autosave} autosave @returns {Actions} */
export function createDocumentActions(app, router, autosave) {
  const { player, statusBar } = app;
  const { documentStore } = autosave;
  /** The documents that the status bar's button can still restore. @type {SavedDocument[]} */
  let deletedDocuments = [];
  let undoDeadline = 0;
  bindDocumentLists(app, autosave);

  /** @param {SavedDocument | undefined} saved @param {Element} control */
  function openDocument(saved, control) {
    const list = /** @type {HTMLElement | null} */ (control.closest("[data-library]"));
    const extraParameters = {
      ...parseQueryAttribute(control.closest("select")?.dataset.set),
      ...parseQueryAttribute(list?.dataset.extraParameters),
    };
    player.runWhenReady(() => {
      const current = documentStore.getDocument(saved?.id); // including the edits that were in flight
      if (!current) return;
      autosave.selectDocument(current);
      submitChanges(app, { ...extraParameters, ...pickDocumentParameters(current.kind, current.settings, player.requestedLesson) });
    });
  }

  return {
    openDocument: (control) => openDocument(documentStore.getDocument(control.dataset.id), control),
    openLatestModel(control) {
      const latest = documentStore.getLatestDocument("models", player.requestedLesson);
      if (latest) return openDocument(latest, control);
      router.openLink("your_model");
      statusBar.showMessage("You have no model of your own yet. Make one here, and every lesson’s menu will offer it.");
    },
    deleteDocument(control) {
      const saved = documentStore.getDocument(control.dataset.id);
      if (!saved) return;
      const hasKeyboardFocus = control === document.activeElement;
      const now = Date.now();
      deletedDocuments = [...(now < undoDeadline ? deletedDocuments : []), saved];
      undoDeadline = now + UNDO_TIMEOUT_MS;
      documentStore.removeDocument(saved.id);
      const names = deletedDocuments.map(({ name }) => `“${name}”`).join(", ");
      const onClick = () => deletedDocuments.splice(0).forEach((deleted) => documentStore.saveDocument(deleted));
      statusBar.showMessage(`Deleted ${names}.`, UNDO_TIMEOUT_MS, { label: "Undo the deletion", onClick });
      if (hasKeyboardFocus) statusBar.messageElement.querySelector("button")?.focus();
    },
    /** Make every lesson open on the `data-shared-keys` parameters and `data-extra-parameters`, then open `data-href`. */
    useInLessons(control) {
      player.runWhenReady(() => {
        if (control.matches(":disabled")) return; // the last keystroke made the document invalid
        const { sharedKeys = "", extraParameters, href = "" } = control.dataset;
        const sharedQuery = Object.fromEntries(sharedKeys.split(" ").map((key) => [key, player.requestedParameters[key] ?? ""]));
        const kinds = DOCUMENT_KINDS.filter((kind) => hasContent(kind, sharedQuery));
        // A document that came from a link has not been saved yet.
        const unsavedKinds = kinds.filter((kind) => !autosave.openDocumentIds[kind]);
        player.changeParameters(Object.fromEntries(unsavedKinds.map((kind) => [`save.${kind}`, "1"])));
        player.runWhenReady(() => {
          const documentIds = Object.fromEntries(kinds.map((kind) => [kind, autosave.openDocumentIds[kind]]));
          router.setFallbackQuery({ ...sharedQuery, ...parseQueryAttribute(extraParameters) }, documentIds);
          router.openLink(href);
        });
      });
    },
  };
}

/** @param {App} app @param {Autosave} autosave */
function bindDocumentLists({ frameRoot, player }, autosave) {
  const { documentStore } = autosave;
  /** Each list's rendered items, as JSON. @type {WeakMap<Element, string>} */
  const renderedItems = new WeakMap();

  function renderLists() {
    for (const list of frameRoot.querySelectorAll("[data-library]")) {
      const kind = /** @type {DocumentKind} */ (list.getAttribute("data-library"));
      const openId = autosave.openDocumentIds[kind];
      const items = buildListItems(documentStore.listUsableDocuments(kind, player.currentLesson), openId);
      const json = JSON.stringify(items);
      if (renderedItems.get(list) !== json) (list instanceof HTMLOptGroupElement ? renderOptions : renderChips)(list, items);
      renderedItems.set(list, json);
      if (list instanceof HTMLOptGroupElement && kind === "models") selectOpenOption(list, openId);
    }
  }
  player.on("up-to-date", () => player.isDragging || renderLists());
  // In a microtask, after the caller of `saveDocument` has recorded a new document's id.
  documentStore.addEventListener("change", () => queueMicrotask(renderLists));
}

/** Duplicate names are numbered in order. @param {SavedDocument[]} documents @param {string | undefined} openId @returns {ListItem[]} */
export function buildListItems(documents, openId) {
  const nameCounts = new Map();
  return documents.map(({ id, name }) => {
    const count = (nameCounts.get(name) ?? 0) + 1;
    nameCounts.set(name, count);
    return { id, label: count > 1 ? `${name} (${count})` : name, isOpen: id === openId };
  });
}

/** @param {Element} optionGroup @param {ListItem[]} items */
function renderOptions(optionGroup, items) {
  optionGroup.toggleAttribute("hidden", !items.length);
  optionGroup.replaceChildren(...items.map(({ id, label }) => createControl("option", label, "openDocument", id)));
}

/**
 * If the link's model is a saved document, select its option and hide the frame's `data-from-link` option.
 * @param {HTMLOptGroupElement} optionGroup @param {string | undefined} openId
 */
function selectOpenOption(optionGroup, openId) {
  const option = [...optionGroup.querySelectorAll("option")].find(({ dataset }) => dataset.id === openId);
  optionGroup.parentElement?.querySelector("option[data-from-link]")?.toggleAttribute("hidden", Boolean(option));
  if (option) option.selected = true;
}

/** @param {Element} list @param {ListItem[]} items */
function renderChips(list, items) {
  const focusedId = list.contains(document.activeElement) ? document.activeElement?.getAttribute("data-id") : undefined;
  const chips = items.map(createChip);
  list.replaceChildren(...chips);
  chips[items.findIndex(({ id }) => id === focusedId)]?.querySelector("button")?.focus();
  const openChip = chips[items.findIndex(({ isOpen }) => isOpen)];
  if (openChip) list.scrollTo(openChip.offsetLeft + openChip.offsetWidth - list.clientWidth, openChip.offsetTop);
}

/** @param {ListItem} item */
function createChip({ id, label, isOpen }) {
  const openButton = createControl("button", label, "openDocument", id);
  Object.assign(openButton, { ariaPressed: `${isOpen}`, title: label });
  const deleteButton = createControl("button", "✕", "deleteDocument", id);
  Object.assign(deleteButton, { ariaLabel: `Delete ${label}`, title: "Delete" });
  deleteButton.dataset.singleClick = "";
  const chip = createElement("span", { className: "tabs" });
  chip.append(openButton, deleteButton);
  return chip;
}

/** @param {"button" | "option"} tagName @param {string} textContent @param {string} action @param {string} id */
function createControl(tagName, textContent, action, id) {
  const control = createElement(tagName, { textContent });
  Object.assign(control.dataset, { action, id });
  return control;
}
