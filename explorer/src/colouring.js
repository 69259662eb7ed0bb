// Which colour each node gets, and the legend that says why.

import { max, range } from "d3-array";
import { short } from "./dom.js";
import { fraction } from "./reading.js";
import { classPaint, shade, signed } from "./scale.js";
import { patternTitle, title } from "./sentences.js";

/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {import("./scale.js").Palette} Palette */
/** @typedef {import("./scale.js").Paint} Paint */

/**
 * @typedef {object} Colouring
 * @property {(place: number) => Paint} paint
 * @property {string} caption
 * @property {{colours: string[], ends: [string, string]}} [ramp]
 * @property {{name: string, fill: string}[]} [classes]
 */

/** A formula's letters must stay legible on the strongest shade. */
const UNDER_LETTERS = 0.62;

/**
 * @param {Palette} palette
 * @param {import("./engine.js").Shape} shape
 * @param {Reading} [reading] Without one, no node has a colour.
 * @returns {Colouring}
 */
export function colouring(palette, shape, reading) {
  if (!reading) return { paint: () => shade(palette, 0), caption: "" };
  const { entry, explained, versus, peak, byNode } = reading;
  const name = title(entry, explained);
  /**
   * @param {(place: number) => number} fractionOf
   * @param {string} caption
   * @param {[string, string]} ends
   */
  const ramped = (fractionOf, caption, ends) => {
    const paint = (/** @type {number} */ it) =>
      shade(palette, shape.formula ? UNDER_LETTERS * it : it);
    const colours = range(-20, 21).map((step) => paint(step / 20).fill);
    return {
      paint: (/** @type {number} */ place) => paint(fractionOf(place)),
      caption,
      ramp: { colours, ends },
    };
  };
  const limits = (/** @type {number} */ size) => [
    `−${signed(size, size).slice(1)}`,
    signed(size, size),
  ];

  if (!byNode) {
    const [low, high] = limits(peak);
    const [against, towards] =
      entry.model.task === "regress" ? ["lowers it", "raises it"] : ["against", "for"];
    const noun = shape.formula ? "atom" : "node";
    return versus === undefined
      ? ramped((place) => fraction(reading, place), `Each ${noun}'s share (CAM): ${name}`, [
          `${low} ${against}`,
          `${towards} ${high}`,
        ])
      : ramped((place) => fraction(reading, place), `Each ${noun}'s share of the margin (CAM)`, [
          `${low} for ${short(title(entry, versus), 13)}`,
          `for ${short(name, 13)} ${high}`,
        ]);
  }
  if (entry.model.task === "classify") {
    const present = new Set(byNode.map((node) => node.class));
    const outputs = range(entry.model.classes.length).filter((output) => present.has(output));
    return {
      paint: (place) => classPaint(byNode[place].class ?? 0),
      caption: "Each node's predicted class",
      classes: outputs.map((output) => ({
        name: title(entry, output),
        fill: classPaint(output).fill,
      })),
    };
  }
  if (entry.model.task === "multi-label") {
    const probability = (/** @type {number} */ place) =>
      byNode[place].probabilities?.[explained] ?? 0;
    return ramped((place) => 2 * probability(place) - 1, `Each node's probability of ${name}`, [
      "0%",
      "100%",
    ]);
  }
  const size = max(byNode, (node) => Math.abs(node.logits[explained])) || 1;
  const [low, high] = limits(size);
  return ramped((place) => byNode[place].logits[explained] / size, `Each node's ${name}`, [
    low,
    high,
  ]);
}

const WIDTH = 287;
const LINE = 17;

/**
 * Draws a legend 300 wide.
 * @param {import("d3-selection").Selection<any, unknown, null, undefined>} parent
 * @param {Colouring} colouring
 * @param {import("./scene.js").Scene} scene
 * @returns {number} Its height.
 */
export function drawLegend(parent, { caption, ramp, classes = [] }, { palette, shape, pattern }) {
  const texts = [{ text: short(caption, 48), x: 0, y: 12, anchor: "start" }];
  if (ramp) {
    const [low, high] = ramp.ends;
    texts.push(
      { text: low, x: 0, y: 42, anchor: "start" },
      { text: high, x: WIDTH, y: 42, anchor: "end" },
    );
  }
  const top = ramp ? 56 : 26;
  const keys = classes.slice(0, 12).map(({ name, fill }, place) => {
    const [x, y] = [100 * (place % 3), top + LINE * Math.floor(place / 3)];
    return { name: short(name, 12), x, y, fill, stroke: palette.grey, dashes: "none" };
  });
  const rows = Math.ceil(keys.length / 3);
  const isRinged = pattern !== undefined && shape.masks[pattern].includes(true);
  if (isRinged) {
    const meaning =
      pattern === "degree" ? "degree 3 or more" : `ground truth: ${patternTitle(pattern)}`;
    const [stroke, dashes] = shape.formula ? [palette.truth, "3 2.5"] : [palette.ink, "none"];
    keys.push({
      name: short(`Rings mark ${meaning}`, 44),
      x: 0,
      y: top + LINE * rows,
      fill: "none",
      stroke,
      dashes,
    });
  }
  texts.push(
    ...keys.map(({ name, x, y }) => ({ text: name, x: x + 18, y: y + 4, anchor: "start" })),
  );

  parent.attr("font-size", 12).attr("aria-label", texts.map(({ text }) => text).join("; "));
  parent
    .selectAll("rect")
    .data(ramp?.colours ?? [])
    .join("rect")
    .attr("x", (_, step) => 7 * step)
    .attr("y", 18)
    .attr("width", 7.5)
    .attr("height", 10)
    .attr("fill", (colour) => colour);
  parent
    .selectAll("circle")
    .data(keys)
    .join("circle")
    .attr("cx", ({ x }) => x + 7)
    .attr("cy", ({ y }) => y)
    .attr("r", 6)
    .attr("fill", ({ fill }) => fill)
    .attr("stroke", ({ stroke }) => stroke)
    .attr("stroke-width", ({ fill }) => (fill === "none" ? 1.8 : 1))
    .attr("stroke-dasharray", ({ dashes }) => dashes);
  parent
    .selectAll("text")
    .data(texts)
    .join("text")
    .attr("x", ({ x }) => x)
    .attr("y", ({ y }) => y)
    .attr("text-anchor", ({ anchor }) => anchor)
    .attr("fill", palette.grey)
    .text(({ text }) => text);
  return top - 8 + LINE * (rows + Number(isRinged));
}
