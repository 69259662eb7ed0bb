// The command line's own readers and explanations, as WebAssembly. trainer/src/explorer answers.

/** @typedef {{form: "verbatim" | "converted" | "plain" | "smiles", text: string}} Document */
/** @typedef {{document: Document, options: object}} Source A document, and how it is read. */
/** @typedef {"node" | "edge"} Element */

/**
 * @typedef {object} Model
 * @property {number} place What requests call it.
 * @property {string} checksum
 * @property {string} origin
 * @property {"classify" | "multi-label" | "regress"} task
 * @property {boolean} ofNodes Whether it makes a prediction for each node.
 * @property {string[]} classes Or labels, or targets.
 * @property {boolean} readsFeatures
 * @property {boolean} takesSmiles
 */

/**
 * A key that a model reads: one of some `labels`, or else numbers.
 * @typedef {{key: string, labels?: string[], values: (string | null)[]}} Field
 */

/** @typedef {{labels: (string | null)[], fields: Field[]}} Items */

/**
 * What there is to draw of a document. Nodes and edges are known by their places in it.
 * @typedef {object} Shape
 * @property {boolean} directed
 * @property {string[]} ids
 * @property {[number, number][]} ends
 * @property {number[]} degrees
 * @property {Items} nodes
 * @property {Items} edges
 * @property {Record<string, boolean[]>} masks
 * @property {{svg: string, size: [number, number], atoms: [number, number][]} | null} formula
 */

/** @typedef {{class?: number, node?: number, counterfactual?: boolean, threshold?: number}} Question */

export class Engine {
  /** @type {any} */
  #exports;
  /** @type {Uint8Array[]} */
  #models = [];
  /** @type {WeakMap<Document, Map<string, any>>} */
  #answers = new WeakMap();

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.module = module;
    this.#start();
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {Model}
   */
  load(bytes) {
    const model = this.ask({ load: {} }, [bytes]);
    this.#models.push(bytes);
    return model;
  }

  /**
   * @param {Source} of
   * @param {Model[]} models
   * @returns {Shape}
   */
  shape(of, models) {
    const places = models.map((model) => model.place);
    const shape = this.#once(of, ["shape", places], { shape: { of, models: places } });
    if (shape instanceof Error) throw shape;
    return shape;
  }

  /**
   * @param {Source} of
   * @param {Model} model
   * @param {Question} question
   * @returns {any} The keys of `graphcam explain --json` and a few more, or else an Error.
   */
  read(of, { place: model }, question) {
    return this.#once(of, ["read", model, question], { read: { of, model, question } });
  }

  /**
   * @param {object} request
   * @param {Uint8Array[]} [files] The bytes that go with it.
   * @returns {any}
   */
  ask(request, files = []) {
    const parts = [new TextEncoder().encode(`${JSON.stringify(request)}\0`), ...files];
    const { room, answer, length, memory } = this.#exports;
    let text;
    try {
      let end = room(parts.reduce((total, part) => total + part.length, 0)) >>> 0;
      for (const part of parts) {
        new Uint8Array(memory.buffer).set(part, end);
        end += part.length;
      }
      const start = answer() >>> 0;
      text = new TextDecoder().decode(new Uint8Array(memory.buffer, start, length()));
    } catch (cause) {
      // A module that has trapped cannot be trusted again.
      this.#start();
      throw new Error("this is more than the page can hold; use `graphcam explain`", { cause });
    }
    if (text.startsWith("!")) throw new Error(text.slice(1));
    return JSON.parse(text);
  }

  #start() {
    // The zip crate links wasm-bindgen for the sake of encryption, and nothing here calls that.
    /** @type {Record<string, Record<string, () => never>>} */
    const imports = {};
    for (const { module, name } of WebAssembly.Module.imports(this.module)) {
      (imports[module] ??= {})[name] = () => {
        throw new Error(`the engine called ${name}`);
      };
    }
    this.#exports = new WebAssembly.Instance(this.module, imports).exports;
    this.#models.splice(0).forEach((bytes) => this.load(bytes));
  }

  /**
   * A document never changes, so neither does an answer about it.
   * @param {Source} of
   * @param {unknown[]} topic
   * @param {object} request
   * @returns {any}
   */
  #once({ document, options }, topic, request) {
    const answers = this.#answers.get(document) ?? new Map();
    this.#answers.set(document, answers);
    const key = JSON.stringify([topic, options]);
    if (!answers.has(key)) {
      try {
        answers.set(key, this.ask(request));
      } catch (error) {
        answers.set(key, error);
      }
    }
    return answers.get(key);
  }
}
