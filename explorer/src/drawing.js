// A graph as SVG. It is styled by attributes alone, so a saved copy looks the same.

import { extent } from "d3-array";
import { setAttribute, setText } from "./dom.js";
import { distance, RADIUS } from "./layout.js";
import { fraction } from "./reading.js";
import { fill, GREY, ink } from "./scale.js";

/** @typedef {import("./layout.js").Point} Point */
/** @typedef {import("./graph.js").Node} Node */
/** @typedef {import("./sheet.js").Sheet} Sheet */
/** @typedef {import("d3-selection").Selection<SVGGElement, unknown, null, undefined>} Group */

/**
 * What all panels draw alike.
 * @typedef {object} Scene
 * @property {Sheet} sheet
 * @property {boolean[]} [mask] The nodes to ring.
 * @property {(node: Node) => string | undefined} label What to write for a node's label.
 */

const LOOP = "c-34 -20 -2 -48 0 0";

/**
 * @param {Point} point
 * @returns {string}
 */
function at({ x, y }) {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/**
 * @param {Point} centre
 * @param {number} r
 * @returns {string}
 */
export function circlePath({ x, y }, r) {
  return `M${at({ x: x - r, y })}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
}

/**
 * @param {Sheet} sheet
 * @param {import("./graph.js").Edge} edge
 * @returns {string}
 */
export function edgePath(sheet, { source, target }) {
  const from = sheet.at(source);
  if (source === target) return `M${at({ x: from.x - 4, y: from.y - 6 })}${LOOP}`;
  return `M${at(from)}L${at(sheet.at(target))}`;
}

/**
 * @param {Point} from
 * @param {Point} to
 * @returns {string}
 */
function arrowhead(from, to) {
  const length = distance(from, to);
  if (length === 0) return "";
  const [x, y] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const corner = (/** @type {number} */ back, /** @type {number} */ side) =>
    at({ x: to.x - x * back - y * side, y: to.y - y * back + x * side });
  return `M${corner(RADIUS, 0)}L${corner(RADIUS + 10, 4)}L${corner(RADIUS + 10, -4)}Z`;
}

/**
 * The box around a sheet's nodes, with room for rings and captions.
 * @param {Sheet} sheet
 * @returns {{x: number, y: number, width: number, height: number}}
 */
export function bounds(sheet) {
  const points = sheet.points();
  const [left = 0, right = 0] = extent(points, (point) => point.x);
  const [top = 0, bottom = 0] = extent(points, (point) => point.y);
  const margin = 2.4 * RADIUS;
  const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
  return { x: left - margin, y: top - margin, width, height };
}

/**
 * @param {Group} parent
 * @param {string} name
 * @param {string} colour
 * @param {number} width
 * @returns {import("d3-selection").Selection<SVGPathElement, unknown, null, undefined>}
 */
export function addLine(parent, name, colour, width) {
  const path = parent.append("path").attr("class", name).attr("fill", "none");
  return path.attr("stroke", colour).attr("stroke-width", width);
}

/**
 * Makes the layers that `draw` fills.
 * @param {Group} parent
 * @returns {Group}
 */
export function addDrawing(parent) {
  const drawing = parent.append("g").attr("text-anchor", "middle").attr("font-size", 12);
  const edges = drawing.append("g").attr("class", "edges").attr("fill", "none");
  edges.attr("stroke", "#8c959f").attr("stroke-width", 1.6);
  drawing.append("path").attr("class", "arrows").attr("fill", GREY);
  drawing.append("g").attr("class", "nodes").attr("stroke", GREY);
  addLine(drawing, "rings", "#111", 2).attr("pointer-events", "none");
  drawing.append("g").attr("class", "names");
  return drawing;
}

/**
 * @param {Group} drawing
 * @param {Scene} scene
 * @param {import("./reading.js").Reading | undefined} reading Without one, the nodes are white.
 * @param {boolean} named Whether the nodes are large enough for text.
 * @returns {import("d3-selection").Selection<SVGCircleElement, Node, any, unknown>} New nodes.
 */
export function draw(drawing, { sheet, mask, label }, reading, named) {
  const { nodes, edges, directed } = sheet.drawn ? sheet.graph : { nodes: [], edges: [] };
  // Many short paths are painted much faster than one long one.
  drawing
    .select(".edges")
    .selectAll("path")
    .data(
      edges.map((edge) => edgePath(sheet, edge)),
      (path) => path,
    )
    .join((enter) => enter.append("path").attr("d", (path) => path));
  const paths = {
    arrows: directed ? edges.map((e) => arrowhead(sheet.at(e.source), sheet.at(e.target))) : [],
    rings: nodes.map(({ key }, i) => (mask?.[i] ? circlePath(sheet.at(key), RADIUS + 3.5) : "")),
  };
  for (const [name, parts] of Object.entries(paths)) {
    setAttribute(/** @type {Element} */ (drawing.select(`.${name}`).node()), "d", parts.join(""));
  }

  const share = (/** @type {number} */ place) => (reading ? fraction(reading, place) : 0);
  const keyOf = (/** @type {any} */ node) => node.key;
  const discs = drawing.select(".nodes").selectAll("circle").data(nodes, keyOf);
  const added = discs.enter().append("circle").attr("class", "node").attr("r", RADIUS);
  added.attr("data-id", keyOf);
  discs.exit().remove();
  added.merge(/** @type {any} */ (discs)).each(function ({ key }, place) {
    setAttribute(this, "cx", sheet.at(key).x.toFixed(1));
    setAttribute(this, "cy", sheet.at(key).y.toFixed(1));
    setAttribute(this, "fill", fill(share(place)));
  });

  drawing
    .select(".names")
    .selectAll("text")
    .data(named ? nodes : [], keyOf)
    .join("text")
    .each(function (node, place) {
      const element = /** @type {Element} */ (this);
      const letters = [...(label(node) ?? node.key)];
      const inside = letters.length <= 3;
      const { x, y } = sheet.at(node.key);
      setText(
        element,
        letters.length > 14 ? `${letters.slice(0, 13).join("")}…` : letters.join(""),
      );
      setAttribute(element, "x", x.toFixed(1));
      setAttribute(element, "y", (y + (inside ? 4.2 : RADIUS + 15)).toFixed(1));
      setAttribute(element, "fill", inside ? ink(share(place)) : "#111");
    });
  return added;
}
