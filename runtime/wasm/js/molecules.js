// Reads SMILES into the graph that a model takes. It has a WebAssembly file of its own, so that
// programs without molecules do not load it.

import { instantiate } from "./compile.js";

/** @typedef {import("./index.js").Featurizer} Featurizer */

/**
 * A graph for `Model.explain`, whose nodes are the atoms in the order of the string.
 * @typedef {object} Molecule
 * @property {number} nodes
 * @property {Uint32Array} edges The two atoms of each bond.
 * @property {Float32Array} attributes Nine for each atom.
 * @property {Float32Array} edgeAttributes Three for each bond.
 * @property {string[]} elements The symbol of each atom.
 * @property {string[]} newElements Those that the model never saw in training. Trust it less then.
 */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(bytes: number) => number} room
 * @property {(chirality: number) => number} read
 */

/** More than any string that is read, so that a longer one is refused without being copied. */
const MOST_CHARACTERS = 20_000;

/**
 * @example
 * const reader = await SmilesReader.load();
 * const { probabilities, cam } = model.explain(reader.read("CCO", model));
 */
export class SmilesReader {
  #exports;

  /**
   * @param {{wasm?: BufferSource | WebAssembly.Module}} [options] `wasm` is this package's
   *   `molecules.wasm`, for where it cannot be fetched from beside this module.
   * @returns {Promise<SmilesReader>}
   */
  static async load(options = {}) {
    const locate = () => new URL("graphcam/../molecules.wasm", import.meta.url);
    return new SmilesReader(/** @type {Exports} */ (await instantiate(options.wasm, locate)));
  }

  /**
   * @private
   * @param {Exports} exports
   */
  constructor(exports) {
    if (!exports?.memory) throw new TypeError("use `await SmilesReader.load()`");
    this.#exports = exports;
  }

  /**
   * The molecule, with the features that `model` was trained on.
   * @param {string} smiles
   * @param {{featurizer?: Featurizer, elements?: readonly string[]}} model A `Model`.
   * @returns {Molecule}
   * @throws {Error} If the string is no molecule, or the model stores no featurizer.
   */
  read(smiles, model) {
    if (typeof smiles !== "string") throw new TypeError("read takes a SMILES string and a model");
    if (!model?.featurizer) {
      throw new Error(
        "the model stores no featurizer, so it cannot take SMILES; train it on molecules, " +
          "or convert it with featurizer=",
      );
    }
    const { featurizer, elements: known = [] } = model;
    const { memory, room, read } = this.#exports;
    const text = `${featurizer.columns} ${smiles.slice(0, MOST_CHARACTERS)}`;
    const bytes = new TextEncoder().encode(text);
    const address = room(bytes.length);
    new Uint8Array(memory.buffer).set(bytes, address);
    const start = read(Number(featurizer.chirality));
    const rest = new Uint8Array(memory.buffer, start);
    const answer = new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
    if (!answer.startsWith("{")) throw new Error(`the SMILES cannot be read: ${answer}`);
    /** @type {{elements: string[], ends: number[], atoms: number[], bonds: number[]}} */
    const { elements, ends, atoms, bonds } = JSON.parse(answer);
    const isNew = (/** @type {string} */ symbol) => known.length > 0 && !known.includes(symbol);
    return {
      nodes: elements.length,
      edges: Uint32Array.from(ends),
      attributes: Float32Array.from(atoms),
      edgeAttributes: Float32Array.from(bonds),
      elements,
      newElements: [...new Set(elements)].filter(isNew),
    };
  }
}
