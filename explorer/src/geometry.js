// Where an edge runs, and what a pointer is on.

import { extent, group, leastIndex } from "d3-array";
import { distance, RADIUS } from "./layout.js";

/** @typedef {import("./layout.js").Point} Point */
/** @typedef {import("./engine.js").Shape} Shape */

/**
 * An edge as a curve, which is straight unless another edge has the same ends.
 * @typedef {{from: Point, to: Point, middle: Point, path: string, isLoop: boolean}} Course
 */

/** Between the middles of parallel edges. */
const GAP = 16;

/**
 * @param {Point} point
 * @returns {string}
 */
export function at({ x, y }) {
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
 * `point`, moved `along` the way from `from` to `to`, and `aside` from it.
 * @param {Point} point
 * @param {{from: Point, to: Point}} way
 * @param {number} along
 * @param {number} aside
 * @returns {Point}
 */
export function shifted(point, { from, to }, along, aside) {
  const length = distance(from, to) || 1;
  const [x, y] = [(to.x - from.x) / length, (to.y - from.y) / length];
  return { x: point.x + x * along - y * aside, y: point.y + y * along + x * aside };
}

/**
 * @param {[number, number][]} ends
 * @param {Point[]} places
 * @returns {Course[]}
 */
export function courses(ends, places) {
  const pairOf = (/** @type {number[]} */ [a, b]) =>
    Math.min(a, b) * places.length + Math.max(a, b);
  const bundles = group(ends, pairOf);
  return ends.map((edge) => {
    const [from, to] = edge.map((end) => places[end]);
    const bundle = bundles.get(pairOf(edge)) ?? [];
    const rank = bundle.indexOf(edge);
    if (edge[0] === edge[1]) {
      const size = 1 + rank / 2;
      const path = `M${at({ x: from.x - 4, y: from.y - 6 })}c${-34 * size} ${-20 * size} ${-2 * size} ${-48 * size} 0 0`;
      const middle = { x: from.x - 4 - 13.5 * size, y: from.y - 6 - 25.5 * size };
      return { from, to, middle, path, isLoop: true };
    }
    const bend = GAP * (rank - (bundle.length - 1) / 2) * Math.sign(edge[1] - edge[0]);
    const centre = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
    const curve = bend === 0 ? "L" : `Q${at(shifted(centre, { from, to }, 0, 2 * bend))} `;
    const middle = shifted(centre, { from, to }, 0, bend);
    return { from, to, middle, path: `M${at(from)}${curve}${at(to)}`, isLoop: false };
  });
}

/**
 * The box around a picture, with room for rings and captions.
 * @param {{shape: Shape, places: Point[], courses: Course[]}} scene
 * @returns {{x: number, y: number, width: number, height: number}}
 */
export function bounds({ shape, places, courses }) {
  // A formula's letters reach beyond its atoms.
  const [x, y] = shape.formula?.size ?? [];
  const points =
    x && y
      ? [...places, { x: 30, y: 30 }, { x: x - 30, y: y - 30 }]
      : [...places, ...courses.map(({ middle }) => middle)];
  const [left = 0, right = 0] = extent(points, (point) => point.x);
  const [top = 0, bottom = 0] = extent(points, (point) => point.y);
  const margin = 2.2 * RADIUS;
  const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
  return { x: left - margin, y: top - margin, width, height };
}

/**
 * What is at `point`, or within `reach` of it. Beside a node and its edge, the nearer middle wins:
 * a finger covers both.
 * @param {Point} point
 * @param {{places: Point[], courses: Course[]}} scene
 * @param {number} radius Of a node.
 * @param {number} reach
 * @returns {{node?: number, edge?: number}}
 */
export function hit(point, { places, courses }, radius, reach) {
  const node = leastIndex(places, (place) => distance(point, place)) ?? -1;
  const toNode = node < 0 ? Infinity : distance(point, places[node]);
  if (toNode <= radius) return { node };
  const gap = (/** @type {Course} */ { from, middle, to, isLoop }) =>
    isLoop
      ? distance(point, middle)
      : Math.min(toSegment(point, from, middle), toSegment(point, middle, to));
  const edge = leastIndex(courses, gap) ?? -1;
  const isNodeNear = toNode <= radius + reach / 2;
  if (edge < 0 || gap(courses[edge]) > reach) return isNodeNear ? { node } : {};
  const isOnEdge =
    gap(courses[edge]) < toNode - radius || distance(point, courses[edge].middle) < toNode;
  return isOnEdge || !isNodeNear ? { edge } : { node };
}

/**
 * @param {Point} point
 * @param {Point} a
 * @param {Point} b
 * @returns {number}
 */
function toSegment(point, a, b) {
  const along = (point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y);
  const t = Math.max(0, Math.min(1, along / distance(a, b) ** 2 || 0));
  return distance(point, { x: a.x + t * (b.x - a.x), y: a.y + t * (b.y - a.y) });
}
