// One graph being worked on: its history, and what is selected.

/** @typedef {import("./engine.js").Document} Document */
/** @typedef {import("./layout.js").Point} Point */

/**
 * One step of the history. It is never changed, except that it is laid out when it is first shown.
 * @typedef {object} State
 * @property {Document} document
 * @property {Point[]} [places] Where each node stands.
 * @property {string} [deed] What last changed the document.
 */

/**
 * A graph as the engine or build.js gives it.
 * @typedef {object} Contents
 * @property {string} name
 * @property {Document} document
 * @property {string} [truth] Its class in the data.
 * @property {string[]} [models] The checksums of the models that it was saved with.
 */

export class Sheet {
  /** @type {State[]} */
  past = [];
  /** @type {State[]} */
  future = [];
  /** @type {number | undefined} A node. */
  selected;
  /** @type {number | undefined} */
  selectedEdge;
  /** @type {number | undefined} The node at which a new edge starts, until its end is chosen. */
  connecting;
  /** @type {number | undefined} The node whose edges the keyboard goes through. */
  pivot;

  /** @param {Contents} contents */
  constructor(contents) {
    this.contents = contents;
    /** @type {State} */
    this.now = { document: contents.document };
    /** The text that was opened, or last saved. */
    this.stored = contents.document.text;
  }

  /** @returns {boolean} */
  get isMolecule() {
    return this.now.document.form === "smiles";
  }

  /** @returns {boolean} */
  get isEdited() {
    return this.now.document.text !== this.contents.document.text;
  }

  /** @returns {string | undefined} An edit may change the class. */
  get truth() {
    return this.isEdited ? undefined : this.contents.truth;
  }

  /** @returns {State | undefined} The graph before the last edit. Moving a node is none. */
  get before() {
    return this.past.findLast(({ document }) => document.text !== this.now.document.text);
  }

  /**
   * @param {number} [node]
   * @param {number} [edge]
   */
  select(node, edge) {
    this.selected = node;
    this.selectedEdge = edge;
    if (node === undefined) this.connecting = undefined;
  }

  /** @param {Partial<State>} change */
  commit(change) {
    this.past.push(this.now);
    this.now = { ...this.now, ...change };
    this.future = [];
  }

  /**
   * @param {number} node
   * @param {Point} point
   * @param {boolean} goesOn Whether it continues the last move, with which it is then undone.
   */
  move(node, point, goesOn) {
    const places = this.now.places?.with(node, point);
    if (goesOn) this.now = { ...this.now, places };
    else this.commit({ places });
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  /**
   * @param {State[]} from
   * @param {State[]} to
   */
  #travel(from, to) {
    const state = from.pop();
    if (!state) return;
    const hasSameNodes = !this.isMolecule && state.places?.length === this.now.places?.length;
    to.push(this.now);
    this.now = state;
    this.connecting = undefined;
    this.select(hasSameNodes ? this.selected : undefined);
  }
}
