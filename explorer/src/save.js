// Saving the picture and the result.

import { create } from "d3-selection";
import { colouring, drawLegend } from "./colouring.js";
import { addDrawing, draw, sizeAt } from "./drawing.js";
import { bounds } from "./geometry.js";
import { unlessFailed } from "./reading.js";
import { LIGHT } from "./scale.js";
import { sum, verdict } from "./sentences.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

/**
 * The whole graph once for each model, side by side, whatever the zoom and the page's colours.
 * @param {Explorer} explorer
 */
export function savePicture({ sheet, scene: shown, outcomes, panels }) {
  const scene = { ...shown, palette: LIGHT, ghosts: { places: [], courses: [] } };
  const parts = outcomes.flatMap((outcome, side) => {
    const reading = unlessFailed(outcome);
    return reading ? [{ reading, removed: panels[side].removed }] : [];
  });
  if (!scene.drawn) {
    throw new Error("This graph is too large to draw; `graphcam explain --svg` draws a part.");
  }
  if (parts.length === 0) throw new Error("No model can read this graph, so there is no picture.");
  const box = bounds(scene);
  const scale = Math.min(1, 1000 / Math.max(box.width, box.height));
  const longest = Math.max(...parts.map(({ reading }) => sum(reading).length));
  const width = Math.ceil(Math.max(520, scale * box.width + 20, 6.5 * longest + 40));
  const foot = Math.ceil(scale * box.height + 86);
  const svg = create("svg")
    .attr("font-family", "system-ui, Helvetica, Arial, sans-serif")
    .attr("font-size", 13);
  svg.append("title").text(sheet.isMolecule ? sheet.now.document.text : sheet.contents.name);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", LIGHT.paper);

  const legends = parts.map(({ reading, removed }, side) => {
    const at = (/** @type {number} */ x, /** @type {number} */ y) =>
      /** @type {any} */ (svg.append("g").attr("transform", `translate(${side * width + x} ${y})`));
    const areas = [...reading.plausibility].flatMap(([pattern, area]) =>
      area === null ? [] : [`plausibility of ${pattern} ${area.toFixed(2)}`],
    );
    const lines = [
      [verdict(reading, scene.shape, sheet.truth), ...areas].join(" · "),
      reading.prediction ? sum(reading) : "",
    ];
    at(20, 28)
      .append("text")
      .attr("font-size", 16)
      .attr("font-weight", 600)
      .text(reading.entry.name);
    lines.forEach((line, row) =>
      at(20, 48 + 18 * row)
        .append("text")
        .attr("fill", LIGHT.grey)
        .text(line),
    );
    const world = at((width - scale * box.width) / 2, 78).append("g");
    world.attr("transform", `scale(${scale}) translate(${-box.x} ${-box.y})`);
    const colours = colouring(LIGHT, scene.shape, reading);
    draw(addDrawing(world), scene, colours.paint, sizeAt(scene, 1), removed);
    return drawLegend(at(20, foot), colours, scene);
  });
  const size = [width * parts.length, foot + Math.max(...legends) + 16];
  svg
    .attr("width", size[0])
    .attr("height", size[1])
    .attr("viewBox", [0, 0, ...size].join(" "));
  const text = new XMLSerializer().serializeToString(/** @type {Node} */ (svg.node()));
  // XML forbids these even when they are escaped.
  download(
    sheet.contents.name,
    "svg",
    "image/svg+xml",
    text.replace(/(?!\n)[\p{Cc}\uFFFE\uFFFF]/gu, "\uFFFD"),
  );
}

/**
 * The graph's own document, with each model's result under the keys of `graphcam explain --json`.
 * @param {Explorer} explorer
 */
export function saveResult(explorer) {
  const { sheet, library } = explorer;
  const { name } = sheet.contents;
  const readings = explorer.readings.map(({ entry, question }) => [
    entry.model.place,
    entry.name,
    question,
  ]);
  const json = library.engine.ask({
    save: { of: explorer.source(), name, edited: sheet.isEdited, readings },
  });
  download(name, "json", "application/json", json);
  sheet.stored = sheet.now.document.text;
}

/**
 * @param {string} name
 * @param {string} extension
 * @param {string} type
 * @param {string} text
 */
function download(name, extension, type, text) {
  const link = document.createElement("a");
  const stem =
    name
      .replace(/-explained$/, "")
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "graph";
  link.download = `${stem.slice(0, 80)}-explained.${extension}`;
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
