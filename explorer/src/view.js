// A drawing that follows the pointer: zooming, dragging, selecting and hovering.

import { least } from "d3-array";
import { drag } from "d3-drag";
import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { addDrawing, addLine, bounds, circlePath, draw, edgePath } from "./drawing.js";
import { distance, RADIUS } from "./layout.js";

/** @typedef {import("./layout.js").Point} Point */
/** @typedef {import("./graph.js").Node} Node */
/** @typedef {import("./drawing.js").Scene} Scene */
/** @typedef {import("d3-zoom").ZoomTransform} Transform */

/**
 * @typedef {object} Listener
 * @property {(key: string, join: boolean) => void} node A node was clicked.
 * @property {(edge?: import("./graph.js").Edge) => void} edge An edge or the background was.
 * @property {(place: Point) => void} add
 * @property {(key: string, place: Point) => void} move
 * @property {(key?: string, event?: MouseEvent) => void} hover
 * @property {(transform: Transform) => void} zoom
 */

const ACCENT = "#6639ba";
/** Below this scale, text could not be read. */
const LEGIBLE = 0.45;

export class View {
  /** @type {Scene | undefined} */
  #scene;
  /** @type {import("./reading.js").Reading | undefined} */
  #reading;
  #named = true;

  /**
   * @param {SVGSVGElement} element
   * @param {Listener} listener
   */
  constructor(element, listener) {
    this.element = element;
    this.listener = listener;
    const svg = select(element);
    const world = svg.append("g");
    this.selection = addLine(world, "selection", ACCENT, 7).attr("stroke-opacity", 0.75);
    this.hovered = addLine(world, "hovered", ACCENT, 7).attr("stroke-opacity", 0.3);
    this.thread = addLine(world, "thread", ACCENT, 2).attr("stroke-dasharray", "5 4");
    this.drawing = addDrawing(world);
    const place = (/** @type {Event} */ event) => {
      const [x, y] = pointer(event, world.node());
      return { x, y };
    };

    /** @type {import("d3-zoom").ZoomBehavior<SVGSVGElement, unknown>} */
    this.zoom = zoom();
    this.zoom
      .scaleExtent([0.02, 6])
      .clickDistance(4)
      // The wheel and a single finger are left to scroll the page.
      .filter((event) => {
        if (event.type === "wheel") return event.ctrlKey || event.metaKey;
        return event.type === "touchstart" ? event.touches.length > 1 : !event.button;
      })
      .wheelDelta((event) => -Math.max(-0.3, Math.min(0.3, event.deltaY * 0.02)))
      .on("zoom", ({ transform }) => {
        world.attr("transform", transform);
        if (this.#named !== transform.k >= LEGIBLE) this.#draw();
        listener.zoom(transform);
      });
    svg.call(this.zoom).on("dblclick.zoom", null);

    /** @type {import("d3-drag").DragBehavior<SVGCircleElement, any, any>} */
    this.drag = drag();
    this.drag
      .clickDistance(4)
      .subject((_, node) => this.#scene?.sheet.at(node.key))
      .on("drag", ({ x, y }, node) => listener.move(node.key, { x, y }));

    const nodeOf = (/** @type {Event} */ { target }) =>
      target instanceof SVGCircleElement ? /** @type {Node} */ (select(target).datum()) : undefined;
    svg
      .on("click", (event) => {
        element.focus({ preventScroll: true });
        const node = nodeOf(event);
        if (node) listener.node(node.key, event.shiftKey);
        else listener.edge(this.#edgeNear(place(event)));
      })
      .on("dblclick", (event) => nodeOf(event) ?? listener.add(place(event)))
      .on("pointermove", (event) => {
        const still = event.pointerType !== "touch" && event.buttons === 0;
        listener.hover(still ? nodeOf(event)?.key : undefined, event);
        this.#drawThread(place(event));
      })
      .on("pointerleave", () => listener.hover());
  }

  /**
   * @param {Scene} scene
   * @param {import("./reading.js").Reading} [reading]
   */
  show(scene, reading) {
    [this.#scene, this.#reading] = [scene, reading];
    this.#draw();
    const { sheet } = scene;
    const edge = sheet.selectedEdge && edgePath(sheet, sheet.selectedEdge);
    this.selection.attr("d", edge ?? this.#halo(sheet.selected));
    this.#drawThread(sheet.at(sheet.selected ?? ""));
  }

  /** @param {string} [key] */
  highlight(key) {
    this.hovered.attr("d", this.#halo(key));
  }

  /** @param {Transform} transform */
  follow(transform) {
    if (zoomTransform(this.element) !== transform) {
      this.zoom.transform(select(this.element), transform);
    }
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom.scaleBy(select(this.element), factor);
  }

  /** @param {import("./sheet.js").Sheet} sheet */
  fit(sheet) {
    const box = bounds(sheet);
    const { clientWidth: width, clientHeight: height } = this.element;
    const scale = Math.min(1.4, width / box.width, height / box.height);
    const centred = zoomIdentity.translate(width / 2, height / 2).scale(scale);
    this.follow(centred.translate(-box.x - box.width / 2, -box.y - box.height / 2));
  }

  /**
   * Pans just far enough to bring a node into view.
   * @param {Point} point
   */
  reveal(point) {
    const transform = zoomTransform(this.element);
    const [x, y] = transform.apply([point.x, point.y]);
    const margin = (RADIUS + 8) * transform.k;
    const shift = (/** @type {number} */ at, /** @type {number} */ size) =>
      (Math.max(margin, Math.min(size - margin, at)) - at) / transform.k;
    const { clientWidth, clientHeight } = this.element;
    this.follow(transform.translate(shift(x, clientWidth), shift(y, clientHeight)));
  }

  #draw() {
    this.#named = zoomTransform(this.element).k >= LEGIBLE;
    if (this.#scene) draw(this.drawing, this.#scene, this.#reading, this.#named).call(this.drag);
  }

  /**
   * @param {string} [key]
   * @returns {string | null}
   */
  #halo(key) {
    const sheet = this.#scene?.sheet;
    return sheet?.drawn && key !== undefined ? circlePath(sheet.at(key), RADIUS + 5) : null;
  }

  /** @param {Point} end */
  #drawThread(end) {
    const sheet = this.#scene?.sheet;
    const start = sheet?.connecting === undefined ? undefined : sheet.at(sheet.connecting);
    this.thread.attr("d", start ? `M${start.x} ${start.y}L${end.x} ${end.y}` : null);
  }

  /**
   * @param {Point} point
   * @returns {import("./graph.js").Edge | undefined}
   */
  #edgeNear(point) {
    const sheet = this.#scene?.sheet;
    if (!sheet?.drawn) return undefined;
    const gap = (/** @type {import("./graph.js").Edge} */ { source, target }) => {
      const [a, b] = [sheet.at(source), sheet.at(target)];
      if (source === target) return distance(point, { x: a.x - 16, y: a.y - 24 }) - 10;
      const along = (point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y);
      const t = Math.max(0, Math.min(1, along / distance(a, b) ** 2));
      return distance(point, { x: a.x + t * (b.x - a.x), y: a.y + t * (b.y - a.y) });
    };
    const nearest = least(sheet.graph.edges, gap);
    return nearest && gap(nearest) * zoomTransform(this.element).k < 9 ? nearest : undefined;
  }
}
