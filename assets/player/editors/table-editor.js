/** Spreadsheet behavior for a table of inputs: pasting a block of cells, and keyboard navigation. */

import { findTarget } from "../core/dom.js";
import { submitChanges } from "../input/controls.js";

/** @import { App } from "../core/app.js" */
/** @import { Actions } from "../core/types.js" */

/** @type {Record<string, number>} */
const ROW_OFFSETS_BY_KEY = { Enter: 1, ArrowDown: 1, ArrowUp: -1 };
const ROWS_ABOVE_SELECTION = 3;

/** @param {App} app @returns {Actions} */
export function createTableEditorActions(app) {
  const { root, player } = app;

  root.addEventListener("paste", (event) => {
    const editKey = findTarget(event, "[data-paste]")?.dataset.paste;
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!editKey || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    submitChanges(app, { [editKey]: text });
  });

  root.addEventListener("keydown", (event) => {
    const cell = findTarget(event, 'table.editable input[type="text"]')?.closest("td");
    // Tab skips a row's buttons, where typing would trigger shortcuts. Shift+Tab still reaches them.
    const isTab = event.key === "Tab" && !event.shiftKey;
    if (!cell || !(isTab || Object.hasOwn(ROW_OFFSETS_BY_KEY, event.key)) || event.isComposing) return;
    const columnFilter = isTab ? "" : `:nth-child(${cell.cellIndex + 1})`;
    const cells = [...root.querySelectorAll(`table.editable td${columnFilter}:has(input)`)];
    const nextInput = cells[cells.indexOf(cell) + (ROW_OFFSETS_BY_KEY[event.key] ?? 1)]?.querySelector("input");
    if (!nextInput) return;
    event.preventDefault();
    nextInput.focus();
    nextInput.select();
  });

  /** Scroll only the table; `scrollIntoView` would also scroll the page. */
  function scrollToSelection() {
    player.runWhenReady(() => {
      const row = root.querySelector("tr.selected");
      if (!(row instanceof HTMLElement)) return;
      row.closest(".table")?.scrollTo({ top: row.offsetTop - ROWS_ABOVE_SELECTION * row.offsetHeight });
    });
  }
  root.addEventListener("change", (event) => findTarget(event, ".paging") && scrollToSelection());

  return {
    scrollToSelection,
    /** Focus the control whose `data-setting` equals `data-target`. In a textarea, select line number `data-line`. */
    focusControl({ dataset: { target, line } }) {
      player.runWhenReady(() => {
        const control = root.querySelector(`[data-setting="${target}"]`);
        if (control instanceof HTMLTextAreaElement) selectLine(control, Number(line) - 1);
        else if (control instanceof HTMLInputElement) control.select();
        if (control instanceof HTMLElement) control.focus();
      });
    },
  };
}

/** @param {HTMLTextAreaElement} textarea @param {number} lineIndex */
function selectLine(textarea, lineIndex) {
  const lines = textarea.value.split("\n");
  const startOffset = lines.slice(0, lineIndex).reduce((offset, line) => offset + line.length + 1, 0);
  textarea.setSelectionRange(startOffset, startOffset + (lines[lineIndex]?.length ?? 0));
  textarea.scrollTop = (textarea.scrollHeight * lineIndex) / lines.length - textarea.clientHeight / 2;
}
