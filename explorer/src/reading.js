// What one model makes of one graph.

import { max, range } from "d3-array";

/**
 * @typedef {object} Reading
 * @property {import("./library.js").Entry} entry
 * @property {import("../../runtime/wasm/js/index.js").Explanation} result
 * @property {number} explained The index of the explained class.
 * @property {number[]} cam That class's.
 * @property {number} peak The largest size of a value in `cam`.
 * @property {number[]} order Places of nodes, from the highest CAM to the lowest.
 * @property {Map<string, number | undefined>} plausibility By pattern.
 */

/**
 * @param {import("./library.js").Entry} entry
 * @param {import("./graph.js").Graph} graph
 * @param {Map<string, boolean[]>} masks
 * @param {string} [className] By default, and for a model without it, the predicted class.
 * @returns {Reading | Error}
 */
export function read(entry, graph, masks, className) {
  const { model } = entry;
  let result;
  try {
    result = model.explain(graph);
  } catch (error) {
    return /** @type {Error} */ (error);
  }
  const chosen = model.classes.findIndex((name) => name === className);
  const explained = chosen < 0 ? result.class : chosen;
  const cam = result.cam[explained];
  return {
    entry,
    result,
    explained,
    cam,
    peak: max(cam, Math.abs) ?? 0,
    order: range(cam.length).sort((a, b) => cam[b] - cam[a]),
    plausibility: new Map([...masks].map(([name, mask]) => [name, model.plausibility(cam, mask)])),
  };
}

/**
 * From −1 to 1.
 * @param {Reading} reading
 * @param {number} place
 * @returns {number}
 */
export function fraction({ cam, peak }, place) {
  return peak === 0 ? 0 : cam[place] / peak;
}

/**
 * A class by its name, and by its meaning where the examples give one.
 * @param {import("./library.js").Entry} entry
 * @param {string} name
 * @returns {string}
 */
export function classTitle(entry, name) {
  const meaning = entry.shelf?.classes.get(name);
  return meaning ? `${name} (${meaning})` : name;
}

/**
 * @param {Reading} reading
 * @param {string} [truth]
 * @returns {string}
 */
export function verdict({ entry, result }, truth) {
  const known = truth !== undefined && entry.model.classes.includes(truth);
  const judgement = truth === result.className ? ", correct" : `, wrong: it is ${truth}`;
  return `Class ${classTitle(entry, result.className)}${known ? judgement : ""}`;
}

/**
 * @param {Reading} reading
 * @returns {string}
 */
export function caption({ entry, explained }) {
  return `CAM for class ${classTitle(entry, entry.model.classes[explained])}`;
}

/**
 * @param {string} pattern
 * @returns {string}
 */
export function patternTitle(pattern) {
  return pattern.replace(/^(motif|degree)$/, (name) => name[0].toUpperCase() + name.slice(1));
}
