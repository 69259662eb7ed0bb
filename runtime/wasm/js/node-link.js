// Reads node-link JSON, as networkx and d3 write it. It finds the graph that the host's reader
// finds, or throws; tests/samples/node-link-cases.json holds the two to that.

import { Sheet, nameOf, truthOf } from "./sheet.js";

/** @typedef {string | number} NodeId */

/**
 * @typedef {object} NodeLinkNode
 * @property {NodeId} [id] Where no node has one, edges give its place in the list, or its `name`.
 * @property {string} [name]
 * @property {string | number | boolean} [label] Its category, for a model that reads labels.
 * @property {number | ArrayLike<number>} [x] Its raw attributes, for a model that reads them. Where the
 *   model has `columns`, they may stand under those keys instead.
 */

/**
 * @typedef {object} NodeLinkEdge
 * @property {NodeId | NodeLinkNode} source An id, or the node itself, as d3-force leaves it.
 * @property {NodeId | NodeLinkNode} target
 * @property {string | number | boolean} [label] Its category, for a model that reads edge labels.
 * @property {number | ArrayLike<number>} [x] Its raw attributes, for a model that reads them.
 * @property {number} [weight] For a model that reads edge weights.
 */

/**
 * A graph as `networkx.node_link_data` gives it. Repeated edges are merged, unless the model keeps
 * parallel arcs.
 * @typedef {object} NodeLinkGraph
 * @property {readonly NodeLinkNode[]} nodes
 * @property {readonly (NodeLinkEdge | readonly NodeId[])[]} [edges] Objects, or pairs of ids.
 * @property {readonly NodeLinkEdge[]} [links] Another name for `edges`.
 * @property {boolean} [directed] If true, messages travel only from source to target.
 * @property {boolean} [multigraph] If true, `u v` and `v u` are two edges, and not one's two ways.
 */

/**
 * @typedef {object} Reading
 * @property {Sheet} nodes
 * @property {readonly any[]} edges As they are listed.
 * @property {Uint32Array} ends The edges as pairs of places among the nodes.
 * @property {boolean} directed
 * @property {boolean} multigraph
 */

/** @type {(value: unknown) => boolean} */
const isNull = (value) => value === undefined || value === null;
/** @type {(end: unknown) => boolean} */
const isNode = (end) => typeof end === "object" && !Array.isArray(end);

/**
 * @param {NodeLinkGraph} graph
 * @returns {Reading}
 */
export function read(graph) {
  const own = new Sheet([graph], "node");
  const lists = [...own.keys].filter((key) => /^(nodes|edges|links)$/i.test(key));
  if (lists.length > 2) throw new Error("the graph has a second list of nodes or edges; keep one");
  const edges = graph.edges ?? graph.links;
  if (!Array.isArray(edges)) {
    throw new Error('the graph needs a list "edges" or "links"; for none, give []');
  }
  graph.nodes.forEach((node, place) => {
    if (typeof node !== "object" || node === null || Array.isArray(node)) {
      throw new Error(`nodes[${place}] must be an object, such as {"id": ${place}}`);
    }
  });
  const nodes = new Sheet(graph.nodes, "node");
  return {
    nodes,
    edges,
    ends: endsOf(nodes, edges),
    directed: truthOf(own.values("directed")?.[0] ?? graph.directed, "directed"),
    multigraph: own.values("multigraph")?.[0] === true,
  };
}

/**
 * The number 1 is the same node as "1".
 * @param {unknown} id
 * @returns {string}
 */
function idOf(id) {
  if (isNode(id)) throw new Error("a node's id must be a number or a string");
  return nameOf(id);
}

/**
 * Edges name their nodes by `id`. In d3's files without any, a number is a place in the list, and a
 * string is a `name`.
 * @param {Sheet} nodes
 * @param {readonly any[]} edges
 * @returns {Uint32Array}
 */
function endsOf(nodes, edges) {
  /** @type {any[]} */
  const ends = [];
  edges.forEach((edge, place) => {
    const isPair = Array.isArray(edge) && edge.length <= 3;
    const [source, target] = isPair ? edge : [edge?.source, edge?.target];
    if (isNull(source) || isNull(target)) {
      const key = isNull(source) ? "source" : "target";
      throw new Error(`edge ${place} has no "${key}"; write {"source": id, "target": id}`);
    }
    ends.push(source, target);
  });

  const ids = nodes.values("id");
  const names = ids ? undefined : namesOf(nodes, ends);
  /** @type {Map<string, number>} */
  const places = new Map();
  (ids ?? names ?? [...nodes.items.keys()]).forEach((id, place) => {
    if (isNull(id)) throw new Error(`nodes[${place}] has no "id", and others do; add it`);
    const name = idOf(id);
    if (places.has(name)) {
      const isRounded = typeof id === "number" && Math.abs(id) > Number.MAX_SAFE_INTEGER;
      const remedy = isRounded
        ? "JavaScript rounds such numbers, so write them as strings"
        : "give each its own";
      throw new Error(`two nodes have the id ${name}; ${remedy}`);
    }
    places.set(name, place);
  });

  const [key, found] = [ids ? "id" : names ? "name" : "index", new Uint32Array(ends.length)];
  ends.forEach((end, index) => {
    // d3's simulation replaces each end by its node.
    const id = isNode(end) ? end[key] : end;
    if (id === undefined) throw new Error(`an end of edge ${index >>> 1} has no "${key}"; add it`);
    const name = idOf(id);
    const place = names && Number.isInteger(end) && end in names ? end : places.get(name);
    if (place === undefined) {
      throw new Error(`edge ${index >>> 1} names the node ${name}, which is not among "nodes"`);
    }
    found[index] = place;
  });
  return found;
}

/**
 * For nodes without ids: their names, if each has its own. It throws if the edges may mean another
 * key's values where they seem to count the nodes.
 * @param {Sheet} nodes
 * @param {readonly unknown[]} ends
 * @returns {unknown[] | undefined}
 */
function namesOf(nodes, ends) {
  // The host takes "+1" and "1.0" for 1 here.
  const loose = (/** @type {unknown} */ id) =>
    nameOf(id)
      .trim()
      .replace(/^\+|[.,](?!000$)0+$/g, "");
  const plain = ends.filter((end) => !isNode(end));
  const named = [...new Set(plain.map(loose))];
  const areStrings = plain.every((end) => typeof end === "string");
  let names;
  for (const key of nodes.keys) {
    const values = nodes.values(key) ?? [];
    const distinct = new Set(values.filter((value) => !isNull(value)).map(loose));
    if (distinct.size < values.length) continue;
    const isName = /^name$/i.test(key);
    if (isName) names = values;
    const found = named.filter((end) => distinct.has(end)).length;
    if (found === 0 || values.every((value, place) => loose(value) === String(place))) continue;
    // Among few nodes, any attribute may hold all the ends by chance.
    const isLikely = isName ? !areStrings : areStrings || values.length >= 4;
    const holdsAll = found === named.length && isLikely && !/^(label|x|y|gt)$/i.test(key);
    if (holdsAll || /(id|key)$|^(node|vertex|index|idx)$/i.test(key)) {
      throw new Error(`the edges may name their nodes by "${key}"; give each node an "id"`);
    }
  }
  return names;
}

/**
 * What a model reads of the nodes.
 * @param {Sheet} nodes
 * @param {{attributes: number, columns: readonly string[]}} model
 * @param {ReadonlyMap<string, number>} codes Of each label that the model knows.
 * @param {boolean} labelsAreIds Whether a node's id stands in, where the nodes have no labels.
 * @param {string} [key] That of the labels in the model's training.
 * @returns {{labels?: Int32Array, attributes?: Float32Array}}
 */
export function featuresOf(nodes, model, codes, labelsAreIds, key) {
  const own = nodes.values(nodes.either(key, "label"));
  const labels = own ?? (labelsAreIds ? nodes.values("id") : undefined);
  return {
    labels: codes.size > 0 ? nodes.labels(codes, labels) : undefined,
    attributes:
      model.attributes > 0 ? nodes.attributes(model.columns, model.attributes) : undefined,
  };
}
