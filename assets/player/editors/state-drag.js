/** Dragging of state nodes with `data-move`. The node follows the pointer at once; its edges follow with each frame. */

import { findTarget } from "../core/dom.js";

/** @import { App } from "../core/app.js" */
/**
 * Points are in screen coordinates. Every move is converted to the viewBox as it was when the drag started.
 * @typedef {object} Drag
 * @property {SVGGElement} node
 * @property {number} pointerId
 * @property {DOMPoint} startPointer
 * @property {DOMPoint} startCenter
 * @property {DOMMatrix} screenToViewBox
 * @property {DOMPoint} [center] undefined until the pointer passes DRAG_THRESHOLD_PX
 */

const DRAG_THRESHOLD_PX = 4;
const ARROW_KEY_DISTANCE = 20; // in viewBox units
/** @type {Record<string, number[]>} */
const ARROW_KEY_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {App} app */
export function bindStateDragging({ root, player }) {
  /** @type {Drag | undefined} */
  let drag;
  let shouldSuppressClick = false;

  /** Offset the node from its rendered position to the pointer. */
  function updateTransform() {
    if (!drag?.center || !drag.node.isConnected) return;
    const target = drag.center.matrixTransform(getScreenMatrix(drag.node).inverse());
    const rendered = getNodeCenter(drag.node);
    drag.node.setAttribute("transform", `translate(${target.x - rendered.x} ${target.y - rendered.y})`);
  }

  /** @param {SVGGElement} node @param {DOMPoint} position in viewBox units */
  function submitPosition(node, { x, y }) {
    player.changeParameters({ [node.dataset.move ?? ""]: `${Math.round(x)} ${Math.round(y)}` });
  }

  root.addEventListener("pointerdown", (event) => {
    const node = findTarget(event, "[data-move]");
    shouldSuppressClick = false;
    if (!(node instanceof SVGGElement) || event.button || !event.isPrimary) return;
    const screenMatrix = getScreenMatrix(node);
    drag = {
      node,
      pointerId: event.pointerId,
      startPointer: new DOMPoint(event.clientX, event.clientY),
      startCenter: getNodeCenter(node).matrixTransform(screenMatrix),
      screenToViewBox: screenMatrix.inverse(),
    };
  });

  window.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.pointerId) return;
    const [dx, dy] = [event.clientX - drag.startPointer.x, event.clientY - drag.startPointer.y];
    if (!drag.center && Math.hypot(dx, dy) < DRAG_THRESHOLD_PX) return;
    drag.center = new DOMPoint(drag.startCenter.x + dx, drag.startCenter.y + dy);
    player.isDragging = true;
    submitPosition(drag.node, drag.center.matrixTransform(drag.screenToViewBox));
    updateTransform();
  });

  for (const type of ["pointerup", "pointercancel", "blur"]) {
    window.addEventListener(type, () => {
      if (!drag) return;
      const { node, center } = drag;
      drag = undefined;
      shouldSuppressClick = Boolean(center);
      const removeTransform = () => node.removeAttribute("transform");
      if (player.isUpToDate) removeTransform();
      else player.addEventListener("frame", removeTransform, { once: true });
    });
  }

  player.on("frame", updateTransform);
  // Only on the graph, because a non-passive listener slows down every touch that reaches it.
  const preventScrolling = (/** @type {Event} */ event) => drag && event.preventDefault();
  player.on("up-to-date", () => {
    const graph = !player.isDragging && root.querySelector("[data-move]")?.closest("svg");
    if (graph) graph.addEventListener("touchmove", preventScrolling, { passive: false });
  });
  root.addEventListener("click", (event) => shouldSuppressClick && event.detail && event.stopPropagation(), { capture: true });

  root.addEventListener("keydown", (event) => {
    const node = findTarget(event, "[data-move]");
    if (!(node instanceof SVGGElement) || !Object.hasOwn(ARROW_KEY_DIRECTIONS, event.key) || event.altKey) return;
    const [dx, dy] = ARROW_KEY_DIRECTIONS[event.key];
    event.preventDefault();
    if (event.repeat && !player.isUpToDate) return;
    player.runWhenReady(() => {
      const { x, y } = getNodeCenter(node);
      submitPosition(node, new DOMPoint(x + ARROW_KEY_DISTANCE * dx, y + ARROW_KEY_DISTANCE * dy));
    });
  });
}

/** The rendered center, in viewBox units, ignoring the node's transform. @param {SVGGElement} node */
function getNodeCenter(node) {
  const { x, y, width, height } = /** @type {SVGGraphicsElement} */ (node.querySelector(".body")).getBBox();
  return new DOMPoint(x + width / 2, y + height / 2);
}

/** The transform from viewBox to screen coordinates. @param {SVGGElement} node */
const getScreenMatrix = (node) => DOMMatrix.fromMatrix(node.ownerSVGElement?.getScreenCTM() ?? undefined);
