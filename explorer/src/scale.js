// From signed CAM to colours and short numbers, as in the pictures of `graphcam explain`.

import { range } from "d3-array";
import { interpolateRdBu } from "d3-scale-chromatic";

export const GREY = "#59636e";

/** Rounded to 101 steps, so that an edit repaints only the nodes that visibly change. */
const RAMP = range(-50, 51).map((step) => interpolateRdBu(0.5 - (0.42 * step) / 50));

/**
 * ColorBrewer's red and blue, which stay apart in all common kinds of colour blindness.
 * @param {number} fraction From −1 to 1.
 * @returns {string}
 */
export function fill(fraction) {
  return RAMP[Math.round(50 * fraction) + 50];
}

/**
 * The colour of text on that fill.
 * @param {number} fraction
 * @returns {string}
 */
export function ink(fraction) {
  return Math.abs(fraction) > 0.68 ? "#fff" : "#111";
}

/**
 * `value` with its sign, and as many decimals as give `peak` three digits.
 * @param {number} value
 * @param {number} peak
 * @returns {string}
 */
export function signed(value, peak) {
  const size = Math.abs(value);
  const decimals = peak === 0 ? 2 : Math.max(0, 2 - Math.floor(Math.log10(peak)));
  const digits = decimals > 5 || peak >= 1e6 ? size.toExponential(1) : size.toFixed(decimals);
  return (value < 0 ? "−" : "+") + digits;
}

/**
 * Draws a legend 300 wide and 46 high.
 * @param {import("d3-selection").Selection<any, unknown, null, undefined>} parent
 * @param {number} peak
 * @param {string} caption
 */
export function drawLegend(parent, peak, caption) {
  parent.attr("font-size", 12).attr("aria-label", `${caption}, from blue against to red for`);
  parent
    .selectAll("rect")
    .data(range(-20, 21))
    .enter()
    .append("rect")
    .attr("x", (step) => 7 * (step + 20))
    .attr("y", 18)
    .attr("width", 7.5)
    .attr("height", 10)
    .attr("fill", (step) => fill(step / 20));
  const texts = [
    { text: caption, x: 0, y: 12, anchor: "start" },
    { text: `${signed(-peak, peak).replace("+", "−")} against`, x: 0, y: 42, anchor: "start" },
    { text: "0", x: 143.5, y: 42, anchor: "middle" },
    { text: `for ${signed(peak, peak)}`, x: 287, y: 42, anchor: "end" },
  ];
  parent
    .selectAll("text")
    .data(texts)
    .join("text")
    .attr("x", ({ x }) => x)
    .attr("y", ({ y }) => y)
    .attr("text-anchor", ({ anchor }) => anchor)
    .attr("fill", GREY)
    .text(({ text }) => text);
}
