// Runs a graphcam model with its explanation, bit for bit as on the host.

import { arcsOf } from "./arcs.js";
import { Instance } from "./instance.js";
import { featuresOf, read } from "./node-link.js";
import { Schema } from "./schema.js";
import { Sheet, truthOf } from "./sheet.js";

/** @typedef {import("./node-link.js").NodeLinkGraph} NodeLinkGraph */
/** @typedef {import("./schema.js").Outlier} Outlier */

/**
 * What a model may read from a graph in typed arrays. Edge data is in the order of the edges; beside
 * neighbour lists, in that of `neighbours`.
 * @typedef {object} Features
 * @property {Int32Array} [labels] A code for each node, from {@link Model.labelCodes}.
 * @property {Float32Array} [attributes] Raw attributes, node after node.
 * @property {Int32Array} [edgeLabels] A code for each edge, from {@link Model.edgeLabelCodes}.
 * @property {Float32Array} [edgeAttributes] Raw attributes, edge after edge.
 * @property {Float32Array} [edgeWeights] A weight for each edge.
 */

/**
 * A graph of `nodes` nodes, counted from 0, whose `edges` are `[from, to, from, to, …]` in any
 * order. Repeats are merged, unless the model keeps parallel arcs. Messages travel both ways unless
 * it is `directed`.
 * @typedef {Features & {nodes: number, edges: Uint32Array | Int32Array, directed?: boolean}} EdgeList
 */

/**
 * The fastest form. The nodes that send to node `v` are `neighbours[offsets[v]]` up to, but not
 * including, `neighbours[offsets[v + 1]]`, in ascending order. An undirected edge is in two lists.
 * @typedef {Features & {offsets: Uint32Array | Int32Array, neighbours: Uint32Array | Int32Array}} NeighbourLists
 */

/**
 * @typedef {object} Explanation
 * @property {number} class The index of the class with the highest logit.
 * @property {string} className That class, as the training data named it.
 * @property {number[]} logits For regression, the predictions.
 * @property {number[]} probabilities Of each class, or of each label. Regression has none.
 * @property {number[][]} cam `cam[c][v]` is node `v`'s signed share of `logits[c]`. With `offset[c]`,
 *   the shares add up to that logit.
 * @property {number[]} offset The part of each logit that belongs to no node.
 * @property {boolean} exact False under a head that is not linear, where CAM is that of its
 *   linearisation at this graph.
 * @property {boolean} converged False if a GESN did not reach its fixed point.
 * @property {boolean} saturated True if an integer model clipped a value, and is less exact.
 * @property {Outlier[]} outOfRange The inputs that are unlike those of training. With any, the result
 *   may be confident and wrong.
 */

/**
 * What a node-level model gives. Each list has an entry for each node.
 * @typedef {object} NodePredictions
 * @property {number[]} classes The index of the class with the highest logit.
 * @property {number[][]} logits
 * @property {number[][]} probabilities
 * @property {boolean} converged
 * @property {boolean} saturated
 * @property {Outlier[]} outOfRange
 */

/**
 * @typedef {object} Featurizer
 * @property {"ogb" | "pyg"} columns Whose atom and bond features it gives.
 * @property {boolean} chirality Without it that column is 0, whatever the string says.
 */

/** The most nodes in a graph. A model and its graph must also fit in 2 GiB of memory. */
export const MAX_NODES = 2 ** 24;

const UNDIRECTED = 0;
const DIRECTED = 1;
const NEIGHBOUR_LISTS = 2;
const TASKS = /** @type {const} */ (["classify", "multi-label", "regress"]);
/** The facts in the answer of `load`, and in that of `explain`. */
const [MODEL_FACTS, RESULT_FACTS] = [18, 5];
const NOTHING = new Uint32Array(0);

/**
 * Other arrays would be converted in silence, 1.5 to 1 and "C" to 0. The test is by name, since an
 * array from a frame or a test runner's sandbox is no instance of our classes.
 * @param {string} key
 * @param {any} array
 * @param {string} type
 * @param {string} [other] A type that will also do.
 * @returns {ArrayLike<number>}
 */
function typed(key, array, type, other = type) {
  const found = array?.[Symbol.toStringTag];
  if (found === type || found === other) return array;
  throw new TypeError(`"${key}" must be of type ${type}; convert it with ${type}.from()`);
}

/** Of the lists that a graph's features are sent in, in their order. */
const HOLDS_CODES = [true, false, true, false, false];
/** @type {(key: string, list: unknown) => ArrayLike<number>} */
const codes = (key, list) => (list ? typed(key, list, "Int32Array") : NOTHING);
/** @type {(key: string, list: unknown) => ArrayLike<number>} */
const numbers = (key, list) => (list ? typed(key, list, "Float32Array", "Float64Array") : NOTHING);

/**
 * A model runs without the record of where it came from, so one that is missing or damaged is empty.
 * @param {string} text
 * @returns {{featurizer?: Featurizer, elements?: string[], keys?: Record<string, string>}}
 */
function provenanceOf(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/**
 * A checked model. It needs no freeing: its memory is collected with it.
 * @example
 * const model = await Model.load(await (await fetch("model.gcam")).arrayBuffer());
 * const { className, cam } = model.explain({ nodes: [{ id: "a", label: "C" }], edges: [] });
 */
export class Model {
  #instance;
  /** @type {Map<string, number>} */
  #codes;
  /** @type {Map<string, number>} */
  #edgeCodes;
  /** @type {Record<string, string | undefined>} Where its training had labels and weights. */
  #keys;
  #schema;

  /**
   * Checks and loads a `.gcam` file.
   * @param {ArrayBufferLike | ArrayBufferView} bytes
   * @param {{wasm?: BufferSource | WebAssembly.Module}} [options] `wasm` is this package's
   *   `graphcam.wasm`, for where it cannot be fetched from beside this module.
   * @returns {Promise<Model>} Rejected if the bytes are not a whole and sound model.
   */
  static async load(bytes, options = {}) {
    if (typeof bytes?.byteLength !== "number") {
      throw new TypeError("Model.load takes the file's bytes, as an ArrayBuffer or a Uint8Array");
    }
    const file = ArrayBuffer.isView(bytes)
      ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
      : new Uint8Array(bytes);
    const instance = await Instance.start(options.wasm);
    return new Model(instance, instance.load(file));
  }

  /**
   * @private
   * @param {Instance} instance
   * @param {number} reply
   */
  constructor(instance, reply) {
    if (!(instance instanceof Instance)) throw new TypeError("use `await Model.load(bytes)`");
    const { words, floats } = instance;
    const [classes, labels, edgeLabels, attributes, edgeAttributes, layers, task, ...flags] =
      words.subarray(reply, reply + MODEL_FACTS);
    const [integer, nodeLevel, exact, weights, parallel, record, recordBytes, ...sections] = flags;
    const [ranges, schema] = [0, 2].map((at) =>
      instance.bytes().slice(sections[at], sections[at] + sections[at + 1]),
    );
    this.#schema = new Schema(ranges, schema, [attributes, edgeAttributes, weights]);
    const rows = Array.from(
      { length: classes + labels + edgeLabels },
      (_, row) => reply + MODEL_FACTS + 3 * row,
    );
    const names = rows.map((row) => instance.text(words[row], words[row + 1]));
    /** @type {[string, number][]} */
    const coded = rows.map((row, index) => [names[index], words[row + 2] | 0]);
    this.#instance = instance;
    this.#codes = new Map(coded.slice(classes, classes + labels));
    this.#edgeCodes = new Map(coded.slice(classes + labels));
    /** The name of each class, label or target. @readonly */
    this.classes = Object.freeze(names.slice(0, classes));
    /** Under a linear head, the part of each logit that belongs to no node. @readonly */
    this.bias = Object.freeze(rows.slice(0, classes).map((row) => floats[row + 2]));
    /** The node labels that the model knows; none if it reads no labels. @readonly */
    this.labels = Object.freeze([...this.#codes.keys()]);
    /** The number of raw attributes that it reads from each node. @readonly */
    this.attributes = attributes;
    /** Their names, in the order in which it takes them; none if training gave none. @readonly */
    this.columns = this.#schema.columns;
    /** The number of message-passing layers. @readonly */
    this.layers = layers;
    /** Whether the layers compute in integers. @readonly */
    this.integer = integer === 1;
    /** What the logits mean. @readonly */
    this.task = TASKS[task];
    /** Whether it has logits for a graph, or for each node. @readonly @type {"graph" | "node"} */
    this.level = nodeLevel === 1 ? "node" : "graph";
    /** Whether its head is linear, so that CAM is exact. @readonly */
    this.exact = exact === 1;
    /** The edge labels that the model knows; none if it reads no edge labels. @readonly */
    this.edgeLabels = Object.freeze([...this.#edgeCodes.keys()]);
    /** The number of raw attributes that it reads from each edge. @readonly */
    this.edgeAttributes = edgeAttributes;
    /** Their names. @readonly */
    this.edgeColumns = this.#schema.edgeColumns;
    /** Whether it reads a weight from each edge. @readonly */
    this.edgeWeights = weights === 1;
    /** Whether an edge that is given twice counts twice. @readonly */
    this.parallelArcs = parallel === 1;
    const provenance = provenanceOf(instance.text(record, recordBytes));
    this.#keys = provenance.keys ?? {};
    /** How it takes SMILES, if it does: see `graphcam/molecules`. @readonly */
    this.featurizer = provenance.featurizer;
    /** The elements that it was trained on, if those are known. @readonly */
    this.elements = Object.freeze(provenance.elements ?? []);
  }

  /** The bytes of WebAssembly memory in use. It grows to fit the largest graph so far. */
  get memoryBytes() {
    return this.#instance.exports.memory.buffer.byteLength;
  }

  /**
   * Classifies a graph, and gives each node's share of each logit.
   * @param {NodeLinkGraph | EdgeList | NeighbourLists} graph
   * @returns {Explanation}
   * @throws {Error} If the graph is malformed or too large, or lacks what the model reads.
   */
  explain(graph) {
    if (this.level === "node") {
      throw new Error("a node-level model has no CAM; call predictNodes for each node's logits");
    }
    const instance = this.#instance;
    const [reply, nodes, outOfRange] = this.#read(graph);
    const { words } = instance;
    const classes = this.classes.length;
    const cam = new Array(classes);
    for (let c = 0; c < classes; c++) {
      cam[c] = instance.numbers((words[reply + 3] >>> 2) + c * nodes, nodes);
    }
    const best = words[reply + RESULT_FACTS];
    return {
      class: best,
      className: this.classes[best],
      logits: instance.numbers(words[reply + 2] >>> 2, classes),
      probabilities: instance.numbers(reply + RESULT_FACTS + 1, this.#probabilities),
      cam,
      offset: instance.numbers(words[reply + 4] >>> 2, classes),
      exact: this.exact,
      converged: words[reply] === 1,
      saturated: words[reply + 1] === 1,
      outOfRange,
    };
  }

  /**
   * Runs a node-level model.
   * @param {NodeLinkGraph | EdgeList | NeighbourLists} graph
   * @returns {NodePredictions}
   * @throws {Error} As {@link Model.explain} does.
   */
  predictNodes(graph) {
    if (this.level !== "node") throw new Error("the model is one of whole graphs; call explain");
    const instance = this.#instance;
    const [reply, nodes, outOfRange] = this.#read(graph);
    const { words } = instance;
    const rows = (/** @type {number} */ start, /** @type {number} */ width) =>
      Array.from({ length: nodes }, (_, node) => instance.numbers(start + node * width, width));
    return {
      classes: Array.from(words.subarray(reply + RESULT_FACTS, reply + RESULT_FACTS + nodes)),
      logits: rows(words[reply + 2] >>> 2, this.classes.length),
      probabilities: rows(reply + RESULT_FACTS + nodes, this.#probabilities),
      converged: words[reply] === 1,
      saturated: words[reply + 1] === 1,
      outOfRange,
    };
  }

  /** How many there are for a row of logits. */
  get #probabilities() {
    return this.task === "regress" ? 0 : this.classes.length;
  }

  /**
   * @param {NodeLinkGraph | EdgeList | NeighbourLists} graph
   * @returns {[number, number, Outlier[]]} As `#run`.
   */
  #read(graph) {
    if (typeof graph === "object" && graph !== null) {
      if ("offsets" in graph) {
        const offsets = typed("offsets", graph.offsets, "Uint32Array", "Int32Array");
        const neighbours = typed("neighbours", graph.neighbours, "Uint32Array", "Int32Array");
        const nodes = Math.max(offsets.length - 1, 0);
        return this.#run(NEIGHBOUR_LISTS, nodes, offsets, neighbours, graph);
      }
      if (Array.isArray(graph.nodes)) {
        const found = read(/** @type {NodeLinkGraph} */ (graph));
        const arcs = this.parallelArcs
          ? arcsOf(found, this, this.#edgeCodes, this.#keys)
          : undefined;
        const form = arcs || found.directed ? DIRECTED : UNDIRECTED;
        return this.#run(form, graph.nodes.length, arcs?.edges ?? found.ends, NOTHING, {
          ...arcs,
          ...featuresOf(
            found.nodes,
            this,
            this.#codes,
            this.#schema.labelsAreIds,
            this.#keys.node_label,
          ),
        });
      }
      if (typeof graph.nodes === "number" && Number.isInteger(graph.nodes) && graph.nodes >= 0) {
        const edges = typed("edges", graph.edges, "Uint32Array", "Int32Array");
        if (edges.length % 2 === 1) throw new Error('"edges" must hold two nodes for each edge');
        const nodes = Math.min(graph.nodes, MAX_NODES + 1);
        const form = graph.directed && truthOf(graph.directed, "directed") ? DIRECTED : UNDIRECTED;
        return this.#run(form, nodes, edges, NOTHING, /** @type {EdgeList} */ (graph));
      }
    }
    throw new TypeError('a graph is an object with "nodes", a list or their number, and "edges"');
  }

  /**
   * The codes of node labels, for a graph in typed arrays. A whole number is its own code.
   * @param {Iterable<string | number>} labels
   * @returns {Int32Array}
   * @throws {Error} If the model never saw one of them.
   */
  labelCodes(labels) {
    const items = Array.from(labels, (label) => ({ label }));
    return new Sheet(items, "node").labels(this.#codes);
  }

  /**
   * As {@link Model.labelCodes}, for edge labels.
   * @param {Iterable<string | number>} labels
   * @returns {Int32Array}
   */
  edgeLabelCodes(labels) {
    const items = Array.from(labels, (label) => ({ label }));
    return new Sheet(items, "edge").labels(this.#edgeCodes);
  }

  /**
   * How well CAM picks out the nodes of a pattern: the area under the ROC curve, with ties counted
   * as half. 1 means that each node of the pattern ranks above all others.
   * @param {ArrayLike<number>} cam A score for each node, such as `result.cam[result.class]`.
   * @param {ArrayLike<boolean | number>} truth Whether each node belongs to the pattern.
   * @returns {number | undefined} Undefined if all nodes belong to it, or none.
   */
  plausibility(cam, truth) {
    if (cam.length !== truth.length) {
      throw new Error(`there are ${cam.length} scores, but the truth has ${truth.length} values`);
    }
    const instance = this.#instance;
    const start = instance.room(2 * cam.length);
    instance.floats.set(cam, start);
    instance.bytes().set(
      Uint8Array.from(truth, (mark) => (mark ? 1 : 0)),
      4 * (start + cam.length),
    );
    const reply = instance.answer(instance.exports.auroc(cam.length));
    const area = new DataView(instance.words.buffer).getFloat64(4 * reply, true);
    return Number.isNaN(area) ? undefined : area;
  }

  /**
   * @param {number} form
   * @param {number} nodes
   * @param {ArrayLike<number>} first Edges, or offsets.
   * @param {ArrayLike<number>} second Neighbours.
   * @param {Features} features
   * @returns {[number, number, Outlier[]]} The index of the answer, the number of nodes, and what is
   *   out of range.
   */
  #run(form, nodes, first, second, features) {
    const instance = this.#instance;
    const lists = [
      codes("labels", features.labels),
      numbers("attributes", features.attributes),
      codes("edgeLabels", features.edgeLabels),
      numbers("edgeAttributes", features.edgeAttributes),
      numbers("edgeWeights", features.edgeWeights),
    ];
    const links = first.length + second.length;
    let size = 1 + lists.length + links;
    for (const list of lists) size += list.length;
    const start = instance.room(size);
    const { words, floats } = instance;
    let next = start + 1 + lists.length;
    words[start] = links;
    words.set(first, next);
    if (second.length > 0) words.set(second, next + first.length);
    next += links;
    for (let index = 0; index < lists.length; index++) {
      const list = lists[index];
      words[start + 1 + index] = list.length;
      if (list.length > 0) (HOLDS_CODES[index] ? words : floats).set(list, next);
      next += list.length;
    }
    const reply = instance.answer(instance.exports.explain(form, nodes));
    return [reply, nodes, this.#schema.outliers([lists[1], lists[3], lists[4]])];
  }
}
