// A graph that is never changed in place: each edit gives a new one, so undo is a list of them.

import { edgesOf, nameOf } from "../../runtime/wasm/js/node-link.js";

/**
 * @typedef {object} Node
 * @property {import("../../runtime/wasm/js/node-link.js").NodeId} id
 * @property {string} key The id as text.
 * @property {string} [label]
 * @property {number | ArrayLike<number>} [x]
 * @property {string[]} marks The patterns of ground truth that it belongs to.
 */

/** @typedef {{source: string, target: string}} Edge Between keys. */

/**
 * It is node-link JSON too, so a model reads it as it is.
 * @typedef {object} Graph
 * @property {boolean} directed
 * @property {Node[]} nodes
 * @property {Edge[]} edges
 * @property {string[]} patterns The names of the ground truth that came with it.
 * @property {string} [truth] Its class in the data. An edit may change that, and so forgets it.
 */

const HIGH_DEGREE = 3;
const TRUTH = /^gt(?:_(.+))?$/s;

/**
 * @param {any} json
 * @returns {Graph}
 */
export function fromNodeLink(json) {
  if (!Array.isArray(json?.nodes)) {
    throw new Error('it has no list "nodes"; save the graph with networkx.node_link_data');
  }
  const ends = edgesOf(json);
  /** @type {Set<string>} */
  const patterns = new Set();
  /** @type {Node[]} */
  const nodes = json.nodes.map((/** @type {any} */ node, /** @type {number} */ place) => {
    const id = node.id ?? place;
    const marks = [];
    for (const [key, value] of Object.entries(node)) {
      const match = TRUTH.exec(key);
      if (!match) continue;
      patterns.add(match[1] ?? "motif");
      if (Number(value) > 0) marks.push(match[1] ?? "motif");
    }
    return { id, key: nameOf(id), label: textOf(node.label), x: node.x, marks };
  });
  const directed = Boolean(json.directed);
  /** @type {Map<number, Edge>} */
  const edges = new Map();
  for (let end = 0; end < ends.length; end += 2) {
    const [a, b] = [ends[end], ends[end + 1]];
    const identity = directed || a < b ? a * nodes.length + b : b * nodes.length + a;
    edges.set(identity, { source: nodes[a].key, target: nodes[b].key });
  }
  const truth = textOf(json.graph?.label);
  return { directed, nodes, edges: [...edges.values()], patterns: [...patterns], truth };
}

/**
 * @param {unknown} value
 * @returns {string | undefined}
 */
function textOf(value) {
  return value === undefined || value === null ? undefined : nameOf(value).trim();
}

/**
 * @param {Graph} graph
 * @param {string} name
 * @returns {object}
 */
export function toNodeLink(graph, name) {
  const ids = new Map(graph.nodes.map((node) => [node.key, node.id]));
  const truth = (/** @type {string[]} */ marks) =>
    graph.patterns.map((key) => [key === "motif" ? "gt" : `gt_${key}`, +marks.includes(key)]);
  return {
    directed: graph.directed,
    multigraph: false,
    graph: { name, label: graph.truth },
    nodes: graph.nodes.map(({ id, label, x, marks }) => ({
      id,
      label,
      x,
      ...Object.fromEntries(truth(marks)),
    })),
    edges: graph.edges.map((edge) => ({
      source: ids.get(edge.source),
      target: ids.get(edge.target),
    })),
  };
}

/**
 * How many nodes send to each.
 * @param {Graph} graph
 * @returns {number[]}
 */
export function degrees(graph) {
  const counts = new Map(graph.nodes.map((node) => [node.key, 0]));
  const count = (/** @type {string} */ key) => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const { source, target } of graph.edges) {
    count(target);
    if (!graph.directed && source !== target) count(source);
  }
  return [...counts.values()];
}

/**
 * Each pattern's nodes. As in `graphcam eval`, every graph has the pattern "degree".
 * @param {Graph} graph
 * @returns {Map<string, boolean[]>}
 */
export function masks(graph) {
  const found = new Map(
    graph.patterns.map((name) => [name, graph.nodes.map((node) => node.marks.includes(name))]),
  );
  const high = degrees(graph).map((degree) => degree >= HIGH_DEGREE);
  return found.has("degree") ? found : found.set("degree", high);
}

/**
 * @param {Graph} graph
 * @param {Partial<Graph>} change
 * @returns {Graph}
 */
function edited(graph, change) {
  return { ...graph, ...change, truth: undefined };
}

/**
 * Adds a node at the end, with the lowest free number above all others as its id.
 * @param {Graph} graph
 * @param {Pick<Node, "label" | "x">} features
 * @returns {Graph}
 */
export function withNode(graph, { label, x }) {
  const numbers = graph.nodes.map((node) => Number(node.key)).filter(Number.isSafeInteger);
  const id = numbers.reduce((highest, number) => Math.max(highest, number), -1) + 1;
  return edited(graph, { nodes: [...graph.nodes, { id, key: String(id), label, x, marks: [] }] });
}

/**
 * @param {Graph} graph
 * @param {string} key
 * @returns {Graph}
 */
export function withoutNode(graph, key) {
  return edited(graph, {
    nodes: graph.nodes.filter((node) => node.key !== key),
    edges: graph.edges.filter((edge) => edge.source !== key && edge.target !== key),
  });
}

/**
 * Removes the edge if it is there, and adds it if not.
 * @param {Graph} graph
 * @param {Edge} edge
 * @returns {Graph}
 */
export function withEdgeToggled(graph, { source, target }) {
  const others = graph.edges.filter(
    (edge) =>
      !(edge.source === source && edge.target === target) &&
      (graph.directed || !(edge.source === target && edge.target === source)),
  );
  const found = others.length < graph.edges.length;
  return edited(graph, { edges: found ? others : [...others, { source, target }] });
}

/**
 * @param {Graph} graph
 * @param {string} key
 * @param {Pick<Node, "label" | "x">} features
 * @returns {Graph}
 */
export function withFeatures(graph, key, features) {
  const nodes = graph.nodes.map((node) => (node.key === key ? { ...node, ...features } : node));
  return edited(graph, { nodes });
}
