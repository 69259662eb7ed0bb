// The arcs of a node-link graph, for a model that keeps parallel ones and may read their data.

import { Sheet } from "./sheet.js";

/**
 * One edge as the file lists it.
 * @typedef {object} Row
 * @property {number} edge Its place in the list.
 * @property {string} data Its data, to compare with.
 */

/**
 * Of the rows `u v` and `v u` of an undirected graph, those that stand for both ways. The others
 * pair off, as the two ways of one edge.
 * @param {Row[]} forth
 * @param {Row[]} back
 * @returns {Row[]}
 */
function unpaired(forth, back) {
  const left = forth.filter(({ data }) => {
    const twin = back.findIndex((row) => row.data === data);
    if (twin >= 0) back.splice(twin, 1);
    return twin < 0;
  });
  if (left.length === back.length) return [];
  if (left.length === 0 || back.length === 0) return [...left, ...back];
  throw new Error(
    `edges ${left[0].edge} and ${back[0].edge} may be one edge's two ways, or two edges; ` +
      'set "multigraph" if every edge counts, or list each arc and set "directed"',
  );
}

/**
 * @param {import("./node-link.js").Reading} graph
 * @param {{edgeAttributes: number, edgeColumns: readonly string[], edgeWeights: boolean}} model
 * @param {ReadonlyMap<string, number>} codes Of each edge label that the model knows.
 * @param {{edge_label?: string, edge_weight?: string}} keys Those of the model's training.
 * @returns {{edges: Uint32Array, edgeLabels: Int32Array, edgeAttributes: Float32Array, edgeWeights: Float32Array}}
 *   Directed edges, with their data.
 */
export function arcsOf(graph, model, codes, keys) {
  const { ends } = graph;
  // A list ends in its weight, or in networkx's dictionary.
  const items = graph.edges.map((edge) => {
    const last = Array.isArray(edge) ? edge[2] : edge;
    return typeof last === "number"
      ? { weight: last }
      : typeof last === "object"
        ? (last ?? {})
        : {};
  });
  const sheet = new Sheet(items, "edge");
  const [label, weight] = [
    sheet.either(keys.edge_label, "label"),
    sheet.either(keys.edge_weight, "weight"),
  ];
  const lists = [
    codes.size > 0 ? sheet.labels(codes, sheet.values(label)) : [],
    model.edgeAttributes > 0 ? sheet.attributes(model.edgeColumns, model.edgeAttributes) : [],
    model.edgeWeights ? sheet.numbers(weight, 1) : [],
  ];
  // The host pairs edges off by these too, whether or not the model reads them.
  const others = [label, "x", weight].map((key) => sheet.values(key));
  const dataOf = (/** @type {number} */ edge) =>
    lists.map((list) => {
      const width = list.length / items.length;
      return Array.from(list.slice(edge * width, (edge + 1) * width));
    });

  /** @type {Map<string, Row[][]>} The rows between two nodes, by their direction. */
  const between = new Map();
  items.forEach((_, edge) => {
    const [from, to] = ends.subarray(2 * edge);
    if (graph.directed || from === to) return;
    const key = graph.multigraph ? String(edge) : `${Math.min(from, to)} ${Math.max(from, to)}`;
    const ways = between.get(key) ?? [[], []];
    const data = String([dataOf(edge), others.map((values) => values?.[edge])]);
    ways[from < to ? 0 : 1].push({ edge, data });
    between.set(key, ways);
  });
  const reversed = [...between.values()].flatMap(([forth, back]) => unpaired(forth, back));
  const data = [...items.keys(), ...reversed.map(({ edge }) => edge)].map(dataOf);
  const back = reversed.flatMap(({ edge }) => [ends[2 * edge + 1], ends[2 * edge]]);
  return {
    edges: Uint32Array.from([...ends, ...back]),
    edgeLabels: Int32Array.from(data.flatMap((row) => row[0])),
    edgeAttributes: Float32Array.from(data.flatMap((row) => row[1])),
    edgeWeights: Float32Array.from(data.flatMap((row) => row[2])),
  };
}
