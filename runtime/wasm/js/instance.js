// One instance of graphcam.wasm, whose functions src/lib.rs describes.

import { instantiate } from "./compile.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(words: number) => number} room
 * @property {() => number} message
 * @property {(bytes: number) => number} load
 * @property {(form: number, nodes: number) => number} explain
 * @property {(nodes: number) => number} auroc
 * @property {() => number} identity
 * @property {(layer: number, words: number) => number} embeddings
 */

/** The functions of an instance, and views of its memory that follow it when it grows. */
export class Instance {
  /**
   * @param {BufferSource | WebAssembly.Module} [wasm] By default, the file beside this one.
   * @returns {Promise<Instance>}
   */
  static async start(wasm) {
    const locate = () => new URL("graphcam/../graphcam.wasm", import.meta.url);
    return new Instance(/** @type {Exports} */ (await instantiate(wasm, locate)));
  }

  /** @param {Exports} exports */
  constructor(exports) {
    this.exports = exports;
    this.words = new Uint32Array(exports.memory.buffer);
    this.floats = new Float32Array(exports.memory.buffer);
  }

  /**
   * Turns what a function returned into an index of `words` and `floats`, or throws its failure.
   * @param {number} address
   * @returns {number}
   */
  answer(address) {
    // Growing leaves the old views empty. Asking for the buffer on every call would be slower.
    if (this.words.length === 0) {
      this.words = new Uint32Array(this.exports.memory.buffer);
      this.floats = new Float32Array(this.exports.memory.buffer);
    }
    if (address !== 0) return address >>> 2;
    const start = this.exports.message();
    throw new Error(this.text(start, this.bytes().indexOf(0, start) - start));
  }

  /**
   * The index of a scratch area of this many words.
   * @param {number} words
   * @returns {number}
   */
  room(words) {
    return this.answer(this.exports.room(Math.min(words, 2 ** 31 - 1)));
  }

  /**
   * Hands over a model file, and gives the index of the answer.
   * @param {Uint8Array} file
   * @returns {number}
   */
  load(file) {
    const start = this.room(Math.ceil(file.length / 4));
    this.bytes().set(file, 4 * start);
    return this.answer(this.exports.load(file.length));
  }

  /** @returns {Uint8Array} */
  bytes() {
    return new Uint8Array(this.words.buffer);
  }

  /**
   * @param {number} address
   * @param {number} length
   * @returns {string}
   */
  text(address, length) {
    const bytes = this.bytes().subarray(address, address + length);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  }

  /**
   * Copies floats out. A plain array is quicker to make than a typed one, and is JSON as it stands.
   * @param {number} index
   * @param {number} count
   * @returns {number[]}
   */
  numbers(index, count) {
    const { floats } = this;
    const numbers = new Array(count);
    for (let i = 0; i < count; i++) numbers[i] = floats[index + i];
    return numbers;
  }
}
