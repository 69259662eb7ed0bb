// From signed shares to colours and short numbers, as in the pictures of `graphcam explain`.

import { range } from "d3-array";
import { interpolateRgb, piecewise } from "d3-interpolate";
import { interpolateRdBu, schemeSet2 } from "d3-scale-chromatic";

/**
 * @typedef {object} Palette
 * @property {string[]} ramp From −1 to 1 in 101 steps, so that an edit repaints only the nodes that
 *   visibly change. Red and blue stay apart in all common kinds of colour blindness.
 * @property {string} paper
 * @property {string} ink
 * @property {string} grey
 * @property {string} edge
 * @property {string} accent
 * @property {string} truth
 */

/** @param {(share: number) => string} colour From blue at 0 to red at 1. */
const steps = (colour) => range(101).map((step) => colour(step / 100));

/** @type {Palette} ColorBrewer's. */
export const LIGHT = {
  ramp: steps((share) => interpolateRdBu(0.92 - 0.84 * share)),
  paper: "#fff",
  ink: "#111",
  grey: "#59636e",
  edge: "#8c959f",
  accent: "#6639ba",
  truth: "#1a7f37",
};

/** @type {Palette} Zero is as dark as the paper, as in the other it is as light. */
const DARK = {
  ramp: steps(piecewise(interpolateRgb, ["#79c0ff", "#2f6aa8", "#2a3038", "#b03f3c", "#ff8f82"])),
  paper: "#161b22",
  ink: "#f0f3f6",
  grey: "#9ea7b3",
  edge: "#7d8590",
  accent: "#bc9bff",
  truth: "#56d364",
};

export const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @returns {Palette} */
export function screenPalette() {
  return prefersDark.matches ? DARK : LIGHT;
}

/** @typedef {{fill: string, ink: string}} Paint A colour, and that of text on it. */

/**
 * @param {Palette} palette
 * @param {number} fraction From −1 to 1.
 * @returns {Paint}
 */
export function shade({ ramp, ink, paper }, fraction) {
  return {
    fill: ramp[Math.round(50 * fraction) + 50],
    ink: Math.abs(fraction) > 0.68 ? paper : ink,
  };
}

/**
 * @param {number} output
 * @returns {Paint}
 */
export function classPaint(output) {
  // Beyond ColorBrewer's eight, the golden angle keeps neighbouring classes apart.
  return { fill: schemeSet2[output] ?? `hsl(${(137.5 * output) % 360} 55% 72%)`, ink: LIGHT.ink };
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
 * To three digits, without a plus.
 * @param {number} value
 * @returns {string}
 */
export function plain(value) {
  return signed(value, Math.abs(value)).replace(/^\+/, "");
}
