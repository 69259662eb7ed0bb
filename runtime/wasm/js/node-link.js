// Reads node-link JSON, as networkx and d3 write it.

/** @typedef {string | number} NodeId */

/**
 * @typedef {object} NodeLinkNode
 * @property {NodeId} [id] By default, the node's place in the list.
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
 * Ids such as networkx's tuples are told apart by their JSON, and 1 is the same node as "1".
 * @param {unknown} id
 * @returns {string}
 */
export function nameOf(id) {
  return typeof id === "object" ? JSON.stringify(id) : String(id);
}

/**
 * The edges as pairs of places in `graph.nodes`.
 * @param {NodeLinkGraph} graph
 * @returns {Uint32Array}
 */
export function edgesOf(graph) {
  const list = graph.edges ?? graph.links;
  if (!Array.isArray(list)) {
    throw new Error('the graph needs a list "edges" or "links"; for none, give []');
  }
  /** @type {Map<unknown, number>} */
  const places = new Map();
  graph.nodes.forEach((node, place) => {
    if (typeof node !== "object" || node === null || Array.isArray(node)) {
      throw new Error(`nodes[${place}] must be an object, such as {"id": ${place}}`);
    }
    const name = nameOf(node.id ?? place);
    if (places.has(name)) throw new Error(`two nodes have the id ${name}; give each its own`);
    places.set(name, place);
  });

  const edges = new Uint32Array(2 * list.length);
  for (let end = 0; end < edges.length; end++) {
    const key = end % 2 === 0 ? "source" : "target";
    const edge = list[end >>> 1];
    const node = Array.isArray(edge) && edge.length <= 3 ? edge[end % 2] : edge?.[key];
    if (node === undefined || node === null) {
      throw new Error(`edge ${end >>> 1} has no "${key}"; write {"source": id, "target": id}`);
    }
    const name = nameOf(node.id ?? node.index ?? node);
    const place = places.get(name);
    if (place === undefined) {
      throw new Error(`edge ${end >>> 1} names the node ${name}, which is not among "nodes"`);
    }
    edges[end] = place;
  }
  return edges;
}

/**
 * @param {readonly NodeLinkNode[]} items Nodes, or edges.
 * @param {string} noun
 * @param {ReadonlyMap<string, number>} codes Of each label that the model knows.
 * @returns {Int32Array}
 */
export function labelsOf(items, noun, codes) {
  const labels = new Int32Array(items.length);
  items.forEach(({ id, label }, place) => {
    const missing = label === undefined || label === null;
    const code = missing ? undefined : codes.get(nameOf(label).trim());
    if (code === undefined) {
      const known = [...codes.keys()].slice(0, 20).join(", ") + (codes.size > 20 ? ", …" : "");
      const fault = missing
        ? `has no "label", and the model reads one of ${known}`
        : `has the label "${nameOf(label)}", which the model never saw in training (it knows ${known})`;
      throw new Error(`${noun} ${nameOf(id ?? place)} ${fault}`);
    }
    labels[place] = code;
  });
  return labels;
}

/**
 * An item that has the model's `columns` as keys gets those as its `x`, in the model's order.
 * @param {readonly any[]} items Nodes, or edges.
 * @param {string} noun
 * @param {readonly string[]} columns Each is a key, or `key[2]` for an item of a list.
 * @returns {readonly NodeLinkNode[]}
 */
export function withColumns(items, noun, columns) {
  if (columns.length === 0) return items;
  const paths = columns.map((name) => /^(.*)\[(\d+)\]$/s.exec(name) ?? []);
  return items.map((item, place) => {
    const own = (/** @type {string} */ key) => (Object.hasOwn(item, key) ? item[key] : undefined);
    const x = columns.map((name, column) => own(name) ?? own(paths[column][1])?.[paths[column][2]]);
    const missing = x.findIndex((value) => value === undefined);
    if (missing < 0) return { id: item.id, x };
    if (item.x !== undefined && x.every((value) => value === undefined)) return item;
    const name = nameOf(item.id ?? place);
    throw new Error(`${noun} ${name} has no "${columns[missing]}", which the model reads; add it`);
  });
}

/**
 * @param {readonly NodeLinkNode[]} items Nodes, or edges.
 * @param {string} noun
 * @param {number} width The attributes that the model reads from each.
 * @param {string} [key] What the user calls `x`.
 * @returns {Float32Array}
 */
export function attributesOf(items, noun, width, key = "x") {
  const attributes = new Float32Array(width * items.length);
  items.forEach(({ id, x }, place) => {
    const row = typeof x === "number" ? [x] : (x ?? []);
    if (row.length !== width) {
      const wanted = width === 1 ? "1 number" : `${width} numbers`;
      const name = nameOf(id ?? place);
      throw new Error(
        `the model reads ${wanted} from "${key}", but ${noun} ${name} has ${row.length ?? 0}`,
      );
    }
    for (let column = 0; column < width; column++) {
      if (typeof row[column] !== "number" || !Number.isFinite(Math.fround(row[column]))) {
        const name = nameOf(id ?? place);
        throw new Error(`${noun} ${name} has an attribute that is not a number, or is too large`);
      }
      attributes[width * place + column] = row[column];
    }
  });
  return attributes;
}
