/** The entry point in an exported HTML file, which sim/export/html_file.py writes. */

import { App } from "../core/app.js";
import { createElement } from "../core/dom.js";
import { createImageActions } from "../export/image.js";
import { RecordingTransport } from "../transports/recording.js";
import { bindSliderSnapping, freezeControls } from "./frozen.js";

/** @type {import("../transports/recording.js").RecordingArchive} */
const archive = JSON.parse(document.getElementById("archive")?.textContent ?? "");
const navigationTemplate = /** @type {HTMLTemplateElement} */ (document.getElementById("navigation"));

const app = new App(new RecordingTransport(archive));
Object.assign(app.actions, createImageActions(app));
app.view.transformMarkup = (markup) => {
  const page = createElement("template", { innerHTML: markup });
  page.content.replaceChildren(navigationTemplate.content.cloneNode(true), ...page.content.querySelectorAll("main"));
  freezeControls(page.content, archive.sliderTicks, app.actions);
  return page.innerHTML;
};
bindSliderSnapping(app, archive.sliderTicks);
app.player.openLesson(archive.lesson, archive.initialQuery);
