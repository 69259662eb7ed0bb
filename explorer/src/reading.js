// What one model makes of one graph.

import { max, range } from "d3-array";

/**
 * One prediction: of the graph, or of one node.
 * @typedef {object} Prediction
 * @property {number[]} logits
 * @property {number[]} [probabilities] A regression has none.
 * @property {number} [class] Only a classifier has one.
 */

/**
 * @typedef {object} Reading
 * @property {import("./library.js").Entry} entry
 * @property {import("./engine.js").Source} source
 * @property {import("./engine.js").Question} question
 * @property {any} answer The engine's, which is the same object for the same question.
 * @property {Prediction} [prediction] A node-level model has one only for a selected node.
 * @property {Prediction[]} [byNode] Only a node-level model has them.
 * @property {number} explained The class, label or target.
 * @property {number} [versus] Its rival.
 * @property {number[]} shares What each node gives to the margin of the one over the other.
 * @property {number} peak The largest size of a share.
 * @property {number[]} order The nodes, from the highest share to the lowest.
 * @property {Map<string, number | null>} plausibility By pattern.
 */

/**
 * @param {import("./engine.js").Engine} engine
 * @param {import("./library.js").Entry} entry
 * @param {import("./engine.js").Source} source
 * @param {string} [className] By default, and for a model without it, the predicted class.
 * @param {number} [node] The one that a node-level model explains.
 * @returns {Reading | Error}
 */
export function read(engine, entry, source, className, node) {
  const { model } = entry;
  const chosen = model.classes.findIndex((name) => name === className);
  const question = {
    // Targets have units of their own, so the highest value says nothing.
    class: chosen < 0 ? (model.task === "regress" ? 0 : undefined) : chosen,
    node: model.ofNodes ? node : undefined,
  };
  const answer = engine.read(source, model, question);
  if (answer instanceof Error) return answer;
  /** @type {Prediction[] | undefined} */
  const byNode = model.ofNodes
    ? range(answer.logits.length).map((place) => ({
        logits: answer.logits[place],
        probabilities: answer.probabilities?.[place],
        class: answer.classes?.[place],
      }))
    : undefined;
  /** @type {number[]} */
  const shares = answer.shares ?? [];
  const areas = Object.entries(answer.plausibility);
  const order = range(shares.length).filter((place) => place !== question.node);
  return {
    entry,
    source,
    question,
    answer,
    prediction: byNode ? byNode[node ?? -1] : answer,
    byNode,
    explained: answer.explained ?? question.class ?? 0,
    versus: answer.versus ?? undefined,
    shares,
    peak: max(shares, Math.abs) ?? 0,
    order: order.sort((a, b) => shares[b] - shares[a]),
    // In a molecule the degree is of interest only as the rival of some ground truth.
    plausibility: new Map(source.document.form === "smiles" && areas.length < 2 ? [] : areas),
  };
}

/**
 * @param {Reading | Error | undefined} outcome
 * @returns {Reading | undefined}
 */
export function unlessFailed(outcome) {
  return outcome instanceof Error ? undefined : outcome;
}

/**
 * A node's share, from −1 to 1.
 * @param {Reading} reading
 * @param {number} place
 * @returns {number}
 */
export function fraction({ shares, peak }, place) {
  return peak === 0 ? 0 : shares[place] / peak;
}

/**
 * The pattern that the shares pick out better than any other, and than chance.
 * @param {Reading} reading
 * @returns {string | undefined}
 */
export function followed({ plausibility }) {
  // What looks like a tie is one.
  const areas = [...plausibility].map(([name, area]) => ({ name, area: +(area ?? 0).toFixed(2) }));
  const [best, next] = areas.sort((a, b) => b.area - a.area);
  return best && best.area > Math.max(0.5, next?.area ?? 0) ? best.name : undefined;
}

/**
 * Whether the shares of two readings are of the same margin, and so can be compared.
 * @param {Reading} a
 * @param {Reading} b
 * @returns {boolean}
 */
export function explainAlike(a, b) {
  return a.explained === b.explained && a.versus === b.versus;
}
