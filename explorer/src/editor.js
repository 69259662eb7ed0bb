// The edits. The engine changes the document, and the nodes' places change with it.

import { greatest } from "d3-array";
import { edgesAmong } from "./drawing.js";
import { freePlace } from "./layout.js";
import { tidyPlaces } from "./scene.js";
import { counted } from "./dom.js";
import { edgeName } from "./sentences.js";

/** @typedef {import("./layout.js").Point} Point */

export class Editor {
  /**
   * @param {import("./scene.js").Scene} scene
   * @param {(edit: object) => import("./engine.js").Document} edited
   */
  constructor({ sheet, shape }, edited) {
    this.sheet = sheet;
    this.shape = shape;
    this.places = sheet.now.places ?? [];
    this.edited = edited;
  }

  /**
   * Adds and selects a node with the features of the selected one, or else of the first.
   * @param {Point} [point] Without one, the node is joined to the selected node.
   */
  addNode(point) {
    const { sheet, places } = this;
    const joined = point ? undefined : sheet.selected;
    const start = places[joined ?? -1] ?? greatest(places, ({ x }) => x) ?? { x: 0, y: 0 };
    const deed =
      joined === undefined ? "Added a node" : `Added a node to ${this.shape.ids[joined]}`;
    this.#commit(deed, { addNode: { like: sheet.selected, joined } }, [
      ...places,
      point ?? freePlace(start, places),
    ]);
    sheet.select(places.length);
  }

  /**
   * Adds or removes the edge between two nodes, and selects the second.
   * @param {number} from
   * @param {number} to
   */
  toggleEdge(from, to) {
    if (edgesAmong(this.shape, [[from, to]]).length > 0 && from !== to) this.part([[from, to]]);
    else if (from !== to) {
      this.#commit(`Added edge ${edgeName(this.shape, [from, to])}`, { addEdge: [from, to] });
    }
    this.sheet.connecting = undefined;
    this.sheet.select(to);
  }

  /** @param {[number, number][]} pairs Of nodes, between which no edge stays. */
  part(pairs) {
    this.#removeEdges(edgesAmong(this.shape, pairs));
  }

  /** While an edge's other end is being chosen, that edge is what is selected. */
  deleteSelection() {
    const { selected, selectedEdge, connecting } = this.sheet;
    if (selectedEdge !== undefined) this.#removeEdges([selectedEdge]);
    else if (selected === undefined) return;
    else if (connecting !== undefined) this.part([[connecting, selected]]);
    else {
      const places = this.places.toSpliced(selected, 1);
      this.#commit(`Deleted node ${this.shape.ids[selected]}`, { removeNode: selected }, places);
      this.sheet.select();
    }
  }

  /**
   * Changes the selected node or edge.
   * @param {string} key
   * @param {string} value
   */
  set(key, value) {
    const { sheet, shape } = this;
    const place = sheet.selectedEdge ?? sheet.selected;
    if (place === undefined) return;
    const element = sheet.selectedEdge === undefined ? "node" : "edge";
    const name = element === "node" ? shape.ids[place] : edgeName(shape, shape.ends[place]);
    this.#commit(`Changed ${key} of ${element} ${name}`, { set: { element, place, key, value } });
  }

  tidy() {
    const places = tidyPlaces(this.shape);
    if (JSON.stringify(places) !== JSON.stringify(this.places)) this.sheet.commit({ places });
  }

  /** @param {number[]} edges */
  #removeEdges(edges) {
    if (edges.length === 0) return;
    const only = `edge ${edgeName(this.shape, this.shape.ends[edges[0]])}`;
    this.#commit(`Removed ${edges.length > 1 ? counted(edges.length, "edge") : only}`, {
      removeEdges: edges,
    });
    this.sheet.connecting = undefined;
    this.sheet.select(this.sheet.selected);
  }

  /**
   * @param {string} deed
   * @param {object} edit
   * @param {Point[]} places
   */
  #commit(deed, edit, places = this.places) {
    const document = this.edited(edit);
    if (document.text !== this.sheet.now.document.text)
      this.sheet.commit({ document, places, deed });
  }
}
