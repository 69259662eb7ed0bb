// The models and graphs to choose from: those inside the page, and those that the user opens.

import { Sheet } from "./sheet.js";

/**
 * Graphs from one source, as the engine or build.js gives them.
 * @typedef {object} ShelfContents
 * @property {string} name
 * @property {object} options How its documents are read.
 * @property {import("./sheet.js").Contents[]} graphs
 * @property {string[]} [notes] What the reader merged or left unused.
 * @property {string} [intro] What its graphs are.
 * @property {boolean} [isTyped] Whether it holds the molecule that is being typed.
 * @property {boolean} [compare] Whether it opens on two models.
 * @property {Record<string, string>} [classes] What each class means.
 * @property {Record<string, string>} [labels] What to write for each label of a node.
 * @property {Record<string, string>} [bonds] The same for an edge, which is then drawn as that bond.
 */

/**
 * A second model is remembered even while it is not shown.
 * @typedef {{first: Entry, second?: Entry, compare: boolean}} Choice
 */

/** @typedef {Omit<ShelfContents, "graphs"> & {sheets: Sheet[], choice: Choice}} Shelf */

/**
 * @typedef {object} Entry
 * @property {string} file Its file's name, without the ending.
 * @property {string} name That, and what tells it from another of that name.
 * @property {Uint8Array} bytes
 * @property {import("./engine.js").Model} model
 * @property {Shelf} [home] For an example model, the graphs that it is for.
 */

/**
 * What build.js or `graphcam explore` has put in the page.
 * @typedef {object} Contents
 * @property {{name: string, base64: string, shelf?: string}[]} models
 * @property {ShelfContents[]} shelves
 * @property {string} [note] The sender's words.
 */

export class Library {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Shelf[]} */
  shelves = [];

  /**
   * @param {import("./engine.js").Engine} engine
   * @param {Contents} contents
   */
  constructor(engine, { models, shelves }) {
    this.engine = engine;
    const entries = models.map(({ name, base64 }) => this.addModel(name, decoded(base64)));
    for (const contents of shelves) {
      const examples = entries.filter((_, place) => models[place].shelf === contents.name);
      const [first, second] = examples.length > 0 ? examples : entries;
      const compare = second !== undefined && contents.compare !== false;
      const shelf = this.addShelf(contents, { first, second, compare });
      examples.forEach((entry) => (entry.home = shelf));
    }
  }

  /** @returns {Sheet[]} In the order of their menu. */
  get sheets() {
    return this.shelves.flatMap((shelf) => shelf.sheets);
  }

  /**
   * @param {string} file
   * @param {Uint8Array} bytes
   * @returns {Entry}
   */
  addModel(file, bytes) {
    const model = this.engine.load(bytes);
    const namesakes = this.entries.filter((entry) => entry.file === file);
    const known = namesakes.find((entry) => entry.model.checksum === model.checksum);
    if (known) return known;
    const entry = { file, name: file, bytes, model };
    for (const other of namesakes.length > 0 ? [...namesakes, entry] : []) {
      other.name = `${file} #${other.model.checksum.slice(0, 6)}`;
    }
    this.entries.push(entry);
    return entry;
  }

  /**
   * @param {ShelfContents} contents
   * @param {Choice} choice
   * @returns {Shelf}
   */
  addShelf({ graphs, ...contents }, choice) {
    let { name } = contents;
    for (let count = 2; this.shelves.some((shelf) => shelf.name === name); count++) {
      name = `${contents.name} (${count})`;
    }
    const shelf = { ...contents, name, sheets: graphs.map((graph) => new Sheet(graph)), choice };
    this.shelves.push(shelf);
    return shelf;
  }

  /**
   * Drops those of the `old` shelves on which no work was done. The same files have been read anew.
   * @param {Shelf[]} old
   * @param {Shelf[]} shelves
   */
  replace(old, shelves) {
    old.forEach((shelf, place) => {
      if (shelf.sheets.some(({ past, future }) => past.length + future.length > 0)) return;
      this.shelves.splice(this.shelves.indexOf(shelf), 1);
      if (old.length === shelves.length) shelves[place].name = shelf.name;
    });
  }

  /**
   * @param {Shelf} shelf
   * @returns {boolean}
   */
  isExample(shelf) {
    return this.entries.some((entry) => entry.home === shelf);
  }
}

/**
 * @param {string} base64
 * @returns {Uint8Array}
 */
export function decoded(base64) {
  return Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
}

/**
 * What the examples call a class or a label.
 * @param {Record<string, string> | undefined} names
 * @param {string} name
 * @returns {string | undefined}
 */
export function alias(names, name) {
  return names && Object.hasOwn(names, name) ? names[name] : undefined;
}
