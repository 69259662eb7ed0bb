// From pointer events to taps and drags. A finger that moves at once scrolls or pinches, even on a
// node, so it drags one only after resting on it.

/**
 * @typedef {object} Gestures
 * @property {(event: PointerEvent) => number | undefined} nodeAt One that can be dragged.
 * @property {(node: number, event: PointerEvent, goesOn: boolean) => void} drag
 * @property {(node: number) => void} lift A finger has rested on a node.
 * @property {(event: PointerEvent) => void} tap With the event that began it.
 */

/** In milliseconds. */
const REST = 400;
/** How far a pointer may stray and still tap or rest, in pixels. */
const SLACK = { mouse: 4, touch: 10 };

/**
 * @param {SVGSVGElement} element
 * @param {Gestures} gestures
 */
export function listenToPointer(element, { nodeAt, drag, lift, tap }) {
  /** @type {{start: PointerEvent, node?: number, holds: boolean, moved: boolean} | undefined} */
  let press;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const end = () => {
    clearTimeout(timer);
    press = undefined;
  };
  const isTouch = (/** @type {PointerEvent} */ event) => event.pointerType === "touch";

  element.addEventListener("pointerdown", (start) => {
    end();
    if (!start.isPrimary || start.button !== 0) return;
    const node = nodeAt(start);
    const own = (press = {
      start,
      node,
      holds: node !== undefined && !isTouch(start),
      moved: false,
    });
    if (node === undefined) return;
    if (own.holds) element.setPointerCapture(start.pointerId);
    else {
      timer = setTimeout(() => {
        own.holds = true;
        lift(node);
      }, REST);
    }
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== press?.start.pointerId) return;
    const { start, node, holds, moved } = press;
    const way = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
    if (!moved && way < (isTouch(event) ? SLACK.touch : SLACK.mouse)) return;
    if (!holds || node === undefined) return end();
    press.moved = true;
    drag(node, event, moved);
  });
  element.addEventListener("pointerup", (event) => {
    if (event.pointerId === press?.start.pointerId && !press.moved) tap(press.start);
    end();
  });
  element.addEventListener("pointercancel", end);
  // These keep the page from scrolling under a node that is held, and its menu from opening.
  element.addEventListener("touchmove", (event) => press?.holds && event.preventDefault(), {
    passive: false,
  });
  element.addEventListener(
    "contextmenu",
    (event) => press && isTouch(press.start) && event.preventDefault(),
  );
}
