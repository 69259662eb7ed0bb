// Saving the picture and the result.

import { create } from "d3-selection";
import { addDrawing, bounds, draw } from "./drawing.js";
import { toNodeLink } from "./graph.js";
import { caption, patternTitle, verdict } from "./reading.js";
import { drawLegend, GREY } from "./scale.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

/**
 * The whole graph once for each model, side by side, whatever the zoom.
 * @param {Explorer} explorer
 */
export function savePicture({ sheet, scene, readings, overlay }) {
  if (!sheet.drawn)
    throw new Error("This graph is too large to draw; `graphcam explain --svg` draws a part.");
  if (readings.length === 0)
    throw new Error("No model can read this graph, so there is no picture.");
  const box = bounds(sheet);
  const scale = Math.min(1, 1000 / Math.max(box.width, box.height));
  const width = Math.ceil(Math.max(520, scale * box.width + 20));
  const height = Math.ceil(scale * box.height + 130);
  const svg = create("svg")
    .attr("width", width * readings.length)
    .attr("height", height);
  svg.attr("viewBox", [0, 0, width * readings.length, height].join(" "));
  svg.attr("font-family", "system-ui, Helvetica, Arial, sans-serif").attr("font-size", 13);
  svg.append("title").text(sheet.name);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", "#fff");

  readings.forEach((reading, side) => {
    const at = (/** @type {number} */ x, /** @type {number} */ y) =>
      /** @type {any} */ (svg.append("g").attr("transform", `translate(${side * width + x} ${y})`));
    const { entry, result, plausibility } = reading;
    const probability = result.probabilities[result.class].toFixed(3);
    const areas = [...plausibility].flatMap(([pattern, area]) =>
      area === undefined ? [] : [`${patternTitle(pattern)} ${area.toFixed(2)}`],
    );
    const figures = [`${verdict(reading, sheet.graph.truth)}, p = ${probability}`, ...areas];
    at(20, 28).append("text").attr("font-size", 16).attr("font-weight", 600).text(entry.name);
    at(20, 48).append("text").attr("fill", GREY).text(figures.join(" · "));
    const world = at((width - scale * box.width) / 2, 60).append("g");
    world.attr("transform", `scale(${scale}) translate(${-box.x} ${-box.y})`);
    draw(addDrawing(world), scene, reading, true);
    drawLegend(at(20, height - 62), reading.peak, caption(reading));
    if (overlay !== undefined && scene.mask?.includes(true)) {
      const key = at(345, height - 39);
      key
        .append("circle")
        .attr("r", 8)
        .attr("fill", "none")
        .attr("stroke", "#111")
        .attr("stroke-width", 2);
      key.append("text").attr("x", 16).attr("y", 4).attr("fill", GREY).text(patternTitle(overlay));
    }
  });
  const text = new XMLSerializer().serializeToString(/** @type {Node} */ (svg.node()));
  // XML forbids these even when they are escaped.
  download(sheet.name, "svg", "image/svg+xml", text.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, "\uFFFD"));
}

/**
 * The graph as node-link JSON, which this page and `graphcam` read again, with each model's result
 * under the keys of `graphcam explain --json`.
 * @param {Explorer} explorer
 */
export function saveResult({ sheet, readings }) {
  const results = readings.map(({ entry, result: { className, ...result }, ...reading }) => ({
    model: entry.name,
    ...result,
    class_name: className,
    nodes: sheet.graph.nodes.map((node) => node.id),
    explained_class: reading.explained,
    plausibility: Object.fromEntries(
      [...reading.plausibility].map(([k, area]) => [k, area ?? null]),
    ),
  }));
  const json = JSON.stringify({ ...toNodeLink(sheet.graph, sheet.name), results });
  download(sheet.name, "json", "application/json", `${json}\n`);
}

/**
 * @param {string} name
 * @param {string} extension
 * @param {string} type
 * @param {string} text
 */
function download(name, extension, type, text) {
  const link = document.createElement("a");
  link.download = `${name.match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "graph"}.${extension}`;
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
