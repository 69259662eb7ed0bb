// A drawing that follows the pointer: zooming, dragging, selecting and hovering.

import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { addDrawing, draw, sizeAt } from "./drawing.js";
import { at, bounds, circlePath, hit } from "./geometry.js";
import { listenToPointer } from "./gestures.js";
import { RADIUS } from "./layout.js";

/** @typedef {import("./layout.js").Point} Point */
/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("d3-zoom").ZoomTransform} Transform */

/**
 * @typedef {object} Listener
 * @property {(node: number, join: boolean) => void} node A node was chosen.
 * @property {(edge?: number) => void} edge An edge or the background was.
 * @property {(point: Point) => void} add
 * @property {(node: number, point: Point, goesOn: boolean) => void} move
 * @property {(node?: number, event?: MouseEvent) => void} hover
 * @property {(transform: Transform) => void} zoom
 */

/** How far from an edge a pointer still selects it, in pixels. */
const REACH = { mouse: 9, touch: 22 };

export class View {
  /** @type {Parameters<View["show"]> | undefined} */
  #shown;
  /** @type {import("./drawing.js").Size} */
  #size = { radius: RADIUS };

  /**
   * @param {SVGSVGElement} element
   * @param {Listener} listener
   */
  constructor(element, listener) {
    this.element = element;
    const svg = select(element);
    this.world = svg.append("g");
    const line = (/** @type {string} */ name) => this.world.append("path").attr("class", name);
    this.selection = line("selection");
    this.hovered = line("hovered");
    this.thread = line("thread");
    this.drawing = addDrawing(this.world);

    /** @type {import("d3-zoom").ZoomBehavior<SVGSVGElement, unknown>} */
    this.zoom = zoom();
    this.zoom
      .scaleExtent([0.02, 6])
      .touchable(true)
      // The wheel and a single finger are left to scroll the page.
      .filter((event) => {
        if (event.type === "wheel") return event.ctrlKey || event.metaKey;
        if (event.type === "touchstart") return event.touches.length > 1;
        return !event.button && this.#movable(event) === undefined;
      })
      .wheelDelta((event) => -Math.max(-0.3, Math.min(0.3, event.deltaY * 0.02)))
      .on("zoom", ({ transform }) => {
        this.world.attr("transform", transform);
        const shown = this.#shown;
        if (shown && sizeAt(shown[0], transform.k).font !== this.#size.font) this.show(...shown);
        listener.zoom(transform);
      });
    svg.call(this.zoom).on("dblclick.zoom", null);

    let isTouched = false;
    /** From the pointer to the middle of the node that it drags. */
    let grip = { x: 0, y: 0 };
    listenToPointer(element, {
      nodeAt: (event) => {
        const [node, { x, y }] = [this.#movable(event), this.#point(event)];
        const place = this.#shown?.[0].places[node ?? -1] ?? { x, y };
        [grip, isTouched] = [{ x: place.x - x, y: place.y - y }, event.pointerType === "touch"];
        return node;
      },
      drag: (node, event, goesOn) => {
        const { x, y } = this.#point(event);
        listener.move(node, { x: x + grip.x, y: y + grip.y }, goesOn);
      },
      lift: (node) => listener.hover(node),
      tap: (event) => {
        element.focus({ preventScroll: true });
        const { node, edge } = this.#hit(event);
        if (node === undefined) listener.edge(edge);
        else listener.node(node, event.shiftKey);
      },
    });
    svg
      .on("dblclick", (event) => {
        const { node, edge } = this.#hit(event);
        if (!isTouched && (node ?? edge) === undefined) listener.add(this.#point(event));
      })
      .on("pointermove", (event) => {
        if (event.pointerType === "touch") return;
        const { node, edge } = event.buttons === 0 ? this.#hit(event) : {};
        svg.classed("pointing", (node ?? edge) !== undefined);
        listener.hover(node, event);
        this.#drawThread(this.#point(event));
      })
      .on("pointerleave", () => listener.hover());
  }

  /**
   * @param {Scene} scene
   * @param {(place: number) => import("./scale.js").Paint} paint
   * @param {[number, number][]} removed The ends of the edges to cross out.
   */
  show(scene, paint, removed) {
    this.#shown = [scene, paint, removed];
    this.#size = sizeAt(scene, zoomTransform(this.element).k);
    draw(this.drawing, scene, paint, this.#size, removed);
    const { selected, selectedEdge } = scene.sheet;
    this.selection.attr("d", scene.courses[selectedEdge ?? -1]?.path ?? this.#halo(selected));
    this.#drawThread(scene.places[selected ?? -1]);
  }

  /** @param {number} [node] */
  highlight(node) {
    this.hovered.attr("d", this.#halo(node));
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

  /** @param {Scene} scene */
  fit(scene) {
    const box = bounds(scene);
    const { width, height } = this.element.getBoundingClientRect();
    const scale = Math.min(1.4, width / box.width, height / box.height) || 1;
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
    const margin = (this.#size.radius + 8) * transform.k;
    const shift = (/** @type {number} */ place, /** @type {number} */ size) =>
      (Math.max(margin, Math.min(size - margin, place)) - place) / transform.k;
    const { width, height } = this.element.getBoundingClientRect();
    this.follow(transform.translate(shift(x, width), shift(y, height)));
  }

  /**
   * @param {Event} event
   * @returns {Point}
   */
  #point(event) {
    const [x, y] = zoomTransform(this.element).invert(pointer(event, this.element));
    return { x, y };
  }

  /**
   * @param {Event & {pointerType?: string}} event
   * @returns {{node?: number, edge?: number}}
   */
  #hit(event) {
    if (!this.#shown) return {};
    const [{ places, courses, sheet }] = this.#shown;
    const reach =
      (event.pointerType === "touch" ? REACH.touch : REACH.mouse) / zoomTransform(this.element).k;
    // The end of a new edge is a node, and a molecule's bonds are changed in its string.
    const edges = sheet.connecting !== undefined || sheet.isMolecule ? [] : courses;
    return hit(this.#point(event), { places, courses: edges }, this.#size.radius, reach);
  }

  /**
   * @param {Event} event
   * @returns {number | undefined}
   */
  #movable(event) {
    return this.#shown?.[0].sheet.isMolecule ? undefined : this.#hit(event).node;
  }

  /**
   * @param {number} [node]
   * @returns {string | null}
   */
  #halo(node) {
    const place = this.#shown?.[0].places[node ?? -1];
    return place
      ? circlePath(place, this.#size.radius + (this.#shown?.[0].shape.formula ? 2 : 5))
      : null;
  }

  /** @param {Point} [end] */
  #drawThread(end) {
    const scene = this.#shown?.[0];
    const start = scene?.places[scene.sheet.connecting ?? -1];
    this.thread.attr("d", start && end ? `M${at(start)}L${at(end)}` : null);
  }
}
