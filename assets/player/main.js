/** The entry point on a Streamlit page. It runs once, and survives page changes and server restarts. */

import { App } from "./core/app.js";
import { createElement } from "./core/dom.js";
import { createDocumentActions } from "./editors/document-list.js";
import { bindReplacementNotice } from "./editors/replacement-notice.js";
import { bindStateDragging } from "./editors/state-drag.js";
import { createTableEditorActions } from "./editors/table-editor.js";
import { createUndoActions } from "./editors/undo.js";
import { createExploreActions } from "./explore/dialog.js";
import { createDownloadActions } from "./export/download.js";
import { createImageActions } from "./export/image.js";
import { Router } from "./navigation/router.js";
import { createShareActions } from "./navigation/share.js";
import { createTourEditingActions, TourNavigator } from "./navigation/tour.js";
import { Autosave } from "./storage/autosave.js";
import { DocumentStore } from "./storage/document-store.js";
import { Journal } from "./storage/journal.js";
import { HttpTransport } from "./transports/http.js";

const RECOVERY_TIMEOUT_MS = 3000;
const ROUTES_URL = new URL("../", import.meta.url);

await loadResource(createElement("link", { rel: "stylesheet", href: new URL("player.css", ROUTES_URL).href }));

const app = new App(new HttpTransport(ROUTES_URL));
const router = new Router(app, new URL("../", ROUTES_URL));
const autosave = new Autosave(app, router, new DocumentStore());
// Listeners run in the order of registration: Autosave must update its ids before the components below read them.
Object.assign(
  app.actions,
  createDownloadActions(app),
  createImageActions(app),
  createExploreActions(app, loadPlotly),
  createDocumentActions(app, router, autosave),
  createShareActions(app, router),
  createTourEditingActions(app, router, autosave),
  new TourNavigator(app, router).actions,
  createTableEditorActions(app),
  createUndoActions(app, autosave),
);
bindStateDragging(app);
bindReplacementNotice(app, router);
// If the engine is still compiling at the timeout, the page opens first and is updated with the recovered documents.
const recoveryTimeout = new Promise((resolve) => setTimeout(resolve, RECOVERY_TIMEOUT_MS));
router.openInitialPage(await Promise.race([new Journal(app, autosave).recoverEdits(), recoveryTimeout]));

// When the server stops, Streamlit opens a modal dialog that makes every element without this attribute inert.
app.root.setAttribute("data-react-aria-top-layer", "true");

async function loadPlotly() {
  await loadResource(createElement("script", { src: new URL("plotly.js", ROUTES_URL).href }));
  return Reflect.get(window, "Plotly");
}

/** @param {HTMLLinkElement | HTMLScriptElement} element */
function loadResource(element) {
  return new Promise((onload, onerror) => {
    // Last in the document, so that a style sheet overrides Streamlit's.
    document.body.append(Object.assign(element, { onload, onerror }));
  });
}
