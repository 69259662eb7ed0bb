// One graph being worked on: its history, where its nodes stand, and what is selected.

import { greatest } from "d3-array";
import { withEdgeToggled, withFeatures, withNode, withoutNode } from "./graph.js";
import { freePlace, layOut } from "./layout.js";

/** @typedef {import("./graph.js").Graph} Graph */
/** @typedef {import("./graph.js").Node} Node */
/** @typedef {import("./graph.js").Edge} Edge */
/** @typedef {import("./layout.js").Point} Point */

/** Larger graphs are explained and ranked, but not drawn. */
export const MOST_DRAWN = { nodes: 3000, edges: 30_000 };

export class Sheet {
  /** @type {Graph[]} */
  past = [];
  /** @type {Graph[]} */
  future = [];
  /** @type {string | undefined} The key of the selected node. */
  selected;
  /** @type {Edge | undefined} */
  selectedEdge;
  /** @type {string | undefined} The node at which a new edge starts, until its end is chosen. */
  connecting;
  /** @type {Map<string, Point> | undefined} Deleted nodes stay, so that undo finds their places. */
  #positions;

  /**
   * @param {string} name
   * @param {Graph} graph
   */
  constructor(name, graph) {
    this.name = name;
    this.graph = graph;
    this.drawn = graph.nodes.length <= MOST_DRAWN.nodes && graph.edges.length <= MOST_DRAWN.edges;
  }

  /** @returns {Map<string, Point>} */
  get positions() {
    return (this.#positions ??= this.drawn ? layOut(this.graph) : new Map());
  }

  /** @returns {Node | undefined} */
  get node() {
    return this.graph.nodes.find((node) => node.key === this.selected);
  }

  /**
   * @param {string} key
   * @returns {Point}
   */
  at(key) {
    return this.positions.get(key) ?? { x: 0, y: 0 };
  }

  /** @returns {Point[]} */
  points() {
    return this.graph.nodes.map((node) => this.at(node.key));
  }

  tidy() {
    if (this.drawn) layOut(this.graph).forEach((point, key) => this.positions.set(key, point));
  }

  /**
   * @param {string} [key]
   * @param {Edge} [edge]
   */
  select(key, edge) {
    this.selected = key;
    this.selectedEdge = edge;
    if (key === undefined) this.connecting = undefined;
  }

  /**
   * Adds and selects a node with the features of the selected one, or else of the first.
   * @param {Pick<Node, "label" | "x">} fallback The features of a graph's first node.
   * @param {Point} [place] Without one, the node is joined to the selected node.
   */
  addNode(fallback, place) {
    const anchor = place ? undefined : this.node;
    const points = this.points();
    const start = anchor ? this.at(anchor.key) : greatest(points, (point) => point.x);
    let graph = withNode(this.graph, this.node ?? this.graph.nodes[0] ?? fallback);
    const { key } = graph.nodes[graph.nodes.length - 1];
    if (anchor) graph = withEdgeToggled(graph, { source: anchor.key, target: key });
    this.positions.set(key, place ?? freePlace(start ?? { x: 0, y: 0 }, points));
    this.#commit(graph);
    this.select(key);
  }

  /**
   * Adds or removes the edge between two nodes, and selects the second.
   * @param {string} source
   * @param {string} target
   */
  toggleEdge(source, target) {
    if (source !== target) this.#commit(withEdgeToggled(this.graph, { source, target }));
    this.connecting = undefined;
    this.select(target);
  }

  deleteSelection() {
    if (this.selectedEdge) this.#commit(withEdgeToggled(this.graph, this.selectedEdge));
    else if (this.selected !== undefined) this.#commit(withoutNode(this.graph, this.selected));
  }

  /** @param {Pick<Node, "label" | "x">} features Of the selected node. */
  setFeatures(features) {
    if (this.selected !== undefined)
      this.#commit(withFeatures(this.graph, this.selected, features));
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /** @param {Graph} graph */
  #commit(graph) {
    this.future = [graph];
    this.redo();
  }

  /**
   * @param {Graph[]} from
   * @param {Graph[]} to
   */
  #travel(from, to) {
    const graph = from.pop();
    if (!graph) return;
    to.push(this.graph);
    this.graph = graph;
    this.connecting = undefined;
    this.select(this.node?.key);
  }
}
