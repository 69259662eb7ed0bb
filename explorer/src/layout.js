// Where to draw each node. Springs as long as the paths between nodes keep a grid square, which
// springs along the edges alone do not (Zheng, Pawar and Goodman's stress layout, on d3-force).

import { greatest, least, mean, range, shuffler, sum } from "d3-array";
import { forceCollide, forceLink, forceSimulation } from "d3-force";
import { randomLcg } from "d3-random";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & import("d3-force").SimulationNodeDatum} Body */
/** @typedef {{source: Body, target: Body, hops: number}} Spring */

const EDGE = 60;
export const RADIUS = 14;

const SWEEPS = 30;
/** The least area for each node, in squares of an edge's length. */
const ROOM = 0.6;
/** Beyond this, only some nodes, the pivots, have a spring to every other. */
const MOST_PAIRS = 360_000;
/** The others have springs to this many near nodes. */
const REACH = 40;

/**
 * The same graph always gets the same positions.
 * @param {number} nodes
 * @param {[number, number][]} edges
 * @returns {Point[]}
 */
export function layOut(nodes, edges) {
  const lists = connectedLists(nodes, edges);
  const random = randomLcg(0.5);
  // A small graph can settle with a branch on the wrong side, and another try costs little.
  const tries = range(lists.length <= REACH ? 8 : 1).map(() => relax(lists, random));
  const bodies = least(tries, (attempt) => attempt.stress)?.bodies.slice(0, nodes) ?? [];
  // Many nodes within a few hops need longer edges, or their discs would hide every edge.
  const area = ((2 * sum(levelled(bodies), (p) => p.x ** 2 + p.y ** 2)) / bodies.length) * Math.PI;
  const spread = Math.max(1, EDGE * Math.sqrt((ROOM * (bodies.length - 4)) / area) || 1);
  bodies.forEach((body) => Object.assign(body, { x: body.x * spread, y: body.y * spread }));
  const collide = forceCollide(RADIUS + 5);
  forceSimulation(bodies).stop().force("collide", collide).tick(40);
  return levelled(bodies);
}

/**
 * Each node's neighbours. Separate components hang from one more node, which is not drawn.
 * @param {number} nodes
 * @param {[number, number][]} edges
 * @returns {number[][]}
 */
function connectedLists(nodes, edges) {
  const lists = range(nodes).map(() => /** @type {number[]} */ ([]));
  for (const [a, b] of edges) {
    lists[a].push(b);
    lists[b].push(a);
  }
  const seen = new Set();
  const roots = [];
  for (const start of lists.keys()) {
    if (seen.has(start)) continue;
    const members = [...reach(lists, start, Infinity).keys()];
    members.forEach((node) => seen.add(node));
    roots.push(members[members.length - 1]);
  }
  if (roots.length < 2) return lists;
  roots.forEach((root) => lists[root].push(lists.length));
  return [...lists, roots];
}

/**
 * The hops to the `most` nodes nearest to `start`.
 * @param {number[][]} lists
 * @param {number} start
 * @param {number} most
 * @returns {Map<number, number>}
 */
function reach(lists, start, most) {
  const found = new Map([[start, 0]]);
  for (const [node, hops] of found) {
    for (const other of lists[node]) {
      if (found.size >= most) return found;
      if (!found.has(other)) found.set(other, hops + 1);
    }
  }
  return found;
}

/**
 * @param {number[][]} lists
 * @param {() => number} random
 * @returns {{bodies: Body[], stress: number}}
 */
function relax(lists, random) {
  const shuffle = shuffler(random);
  const bodies = lists.map(() => ({ x: EDGE * random(), y: EDGE * random(), vx: 0, vy: 0 }));
  const pivots = new Set(shuffle(range(lists.length)).slice(0, MOST_PAIRS / lists.length));
  /** @type {Spring[]} */
  const springs = [];
  for (const a of lists.keys()) {
    for (const [b, hops] of reach(lists, a, pivots.has(a) ? Infinity : REACH)) {
      // Of two pivots the first has the spring, and a pivot has all of its own.
      if (pivots.has(b) ? pivots.has(a) && a < b : a !== b) {
        springs.push({ source: bodies[a], target: bodies[b], hops });
      }
    }
  }

  /** @type {import("d3-force").ForceLink<Body, Spring>} */
  const force = forceLink(shuffle(springs));
  force.distance((spring) => EDGE * spring.hops);
  const simulation = forceSimulation(/** @type {Body[]} */ (bodies)).stop();
  simulation.alphaDecay(0).velocityDecay(0).force("springs", force);
  const first = (greatest(springs, (spring) => spring.hops)?.hops ?? 1) ** 2;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const step = first * (0.02 / first) ** (sweep / (SWEEPS - 1));
    force.strength((spring) => Math.min(1, step / spring.hops ** 2));
    simulation.tick();
    bodies.forEach((body) => (body.vx = body.vy = 0));
  }
  const error = (/** @type {Spring} */ { source, target, hops }) =>
    (distance(source, target) / (EDGE * hops) - 1) ** 2;
  return { bodies, stress: sum(springs, error) };
}

/**
 * Turns the longest axis to the horizontal.
 * @param {Point[]} points
 * @returns {Point[]}
 */
function levelled(points) {
  const [x, y] = [mean(points, (p) => p.x) ?? 0, mean(points, (p) => p.y) ?? 0];
  const centred = points.map((p) => ({ x: p.x - x, y: p.y - y }));
  const angle =
    Math.atan2(
      2 * sum(centred, (p) => p.x * p.y),
      sum(centred, (p) => p.x ** 2 - p.y ** 2),
    ) / 2;
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  return centred.map((p) => ({ x: cos * p.x + sin * p.y, y: cos * p.y - sin * p.x }));
}

/**
 * @param {Point} a
 * @param {Point} b
 * @returns {number}
 */
export function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * The emptiest place one edge away from `anchor`, so that a new node moves no other.
 * @param {Point} anchor
 * @param {Point[]} points
 * @returns {Point}
 */
export function freePlace(anchor, points) {
  const around = range(0, 2 * Math.PI, Math.PI / 12).map((angle) => ({
    x: anchor.x + EDGE * Math.cos(angle),
    y: anchor.y + EDGE * Math.sin(angle),
  }));
  return least(around, (place) => sum(points, (point) => distance(place, point) ** -4)) ?? anchor;
}
