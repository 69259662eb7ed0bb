// The search for the fewest edges whose removal changes a prediction.

import script from "worker.bundle";

/** @typedef {import("./reading.js").Reading} Reading */

/**
 * What came of it. Without `removed`, nothing was found.
 * @typedef {object} Found
 * @property {[number, number][] | null} removed By the places of their ends.
 * @property {{class: number, logits: number[], smallest: boolean} | null} counterfactual
 */

const SCRIPT = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

export class Search {
  /** @type {Found | Error | undefined} Until it has ended, nothing. */
  outcome;
  #worker = new Worker(SCRIPT);

  /**
   * @param {WebAssembly.Module} module
   * @param {Reading} reading The prediction to change.
   * @param {number | undefined} threshold What a regression's value is to cross.
   * @param {() => void} ended
   */
  constructor(module, { entry, source, question, answer }, threshold, ended) {
    this.answer = answer;
    const end = (/** @type {Found | Error} */ outcome) => {
      this.stop();
      this.outcome = outcome;
      ended();
    };
    this.#worker.onmessage = ({ data }) => end(data);
    this.#worker.onerror = ({ message }) => end(new Error(message));
    this.#worker.postMessage({
      module,
      bytes: entry.bytes,
      source,
      question: { ...question, counterfactual: true, threshold },
    });
  }

  /** @returns {[number, number][]} */
  get removed() {
    return (this.outcome instanceof Error ? undefined : this.outcome?.removed) ?? [];
  }

  stop() {
    this.#worker.terminate();
  }
}
