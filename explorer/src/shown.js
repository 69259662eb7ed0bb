// Which models the page can show.

/**
 * @param {import("../../runtime/wasm/js/index.js").Model} model
 * @returns {boolean} Whether it classifies whole graphs, and merges repeated edges as the editor does.
 */
export function isShown(model) {
  return model.task === "classify" && model.level === "graph" && !model.parallelArcs;
}
