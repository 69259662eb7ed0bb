// A graph as SVG. It is styled by attributes alone, so a saved copy looks the same.

import { range } from "d3-array";
import { select } from "d3-selection";
import { setAttribute, setText, short } from "./dom.js";
import { at, circlePath, shifted } from "./geometry.js";
import { RADIUS } from "./layout.js";
import { edgeCaptions } from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./geometry.js").Course} Course */
/** @typedef {import("d3-selection").Selection<SVGGElement, unknown, null, undefined>} Group */

/**
 * How large nodes and their letters are. Without a `font`, they have none.
 * @typedef {{radius: number, font?: number}} Size
 */

const FONT = 12;
/** So that the discs of two bonded atoms just meet. */
const ATOM = 22;
/** The least size of letters on the screen, in pixels. */
const LEGIBLE = 11;
/** More nodes than this have no room to grow. */
const CROWD = 150;

/**
 * As a picture shrinks, its letters keep their size for as long as the nodes have room to grow.
 * @param {Scene} scene
 * @param {number} zoom
 * @returns {Size}
 */
export function sizeAt({ shape }, zoom) {
  if (shape.formula) return { radius: ATOM };
  const font = Math.min(
    shape.ids.length > CROWD ? FONT : 2 * FONT,
    Math.max(FONT, Math.ceil(LEGIBLE / zoom)),
  );
  if (font * zoom < 0.75 * LEGIBLE) return { radius: RADIUS };
  return { radius: Math.max(RADIUS, Math.round(0.78 * font)), font };
}

/**
 * Makes the layers that `draw` fills.
 * @param {Group} parent
 * @returns {Group}
 */
export function addDrawing(parent) {
  const drawing = parent.append("g").attr("text-anchor", "middle");
  const layer = (/** @type {string} */ tag, /** @type {string} */ name) =>
    drawing.append(tag).attr("class", name);
  const line = (
    /** @type {string} */ tag,
    /** @type {string} */ name,
    /** @type {number} */ width,
  ) => layer(tag, name).attr("fill", "none").attr("stroke-width", width);
  line("path", "ghosts", 1.6).attr("stroke-dasharray", "2 4").attr("stroke-linecap", "round");
  line("g", "edges", 1.6);
  line("path", "dashes", 1.6).attr("stroke-dasharray", "4 3");
  layer("g", "values").attr("paint-order", "stroke").attr("stroke-width", 4);
  layer("path", "arrows");
  layer("g", "nodes");
  line("path", "rings", 2);
  layer("g", "formula");
  layer("g", "names");
  line("path", "crosses", 3);
  return drawing;
}

/**
 * @param {Group} drawing
 * @param {Scene} scene
 * @param {(place: number) => import("./scale.js").Paint} paint
 * @param {Size} size
 * @param {[number, number][]} removed The ends of the edges to cross out.
 */
export function draw(drawing, scene, paint, { radius, font }, removed) {
  const { shape, places, courses, ghosts, pattern, palette } = scene;
  const { formula } = shape;
  /**
   * @param {string} name
   * @param {Record<string, string | number>} attributes
   */
  const layer = (name, attributes = {}) => {
    const element = /** @type {Element} */ (drawing.select(`.${name}`).node());
    for (const [key, value] of Object.entries(attributes))
      setAttribute(element, key, String(value));
    return select(element);
  };

  const lines = formula ? [] : courses;
  const bonds = lines.map((course, edge) => strokes(course, scene.bond(edge)));
  // Many short paths are painted much faster than one long one.
  layer("edges", { stroke: palette.edge })
    .selectAll("path")
    .data(
      bonds.map(({ solid }) => solid),
      (path) => path,
    )
    .join((enter) => enter.append("path").attr("d", (path) => path));
  layer("dashes", { stroke: palette.edge, d: bonds.map(({ dashed }) => dashed ?? "").join("") });
  const heads = shape.directed ? lines.map((course) => arrowhead(course, radius)) : [];
  layer("arrows", { fill: palette.grey, d: heads.join("") });
  const shadows = [
    ...ghosts.courses.map(({ path }) => path),
    ...ghosts.places.map((place) => circlePath(place, radius)),
  ];
  layer("ghosts", { stroke: palette.edge, d: shadows.join("") });
  const ringed = places.filter((_, node) => pattern !== undefined && shape.masks[pattern][node]);
  layer("rings", {
    stroke: formula ? palette.truth : palette.ink,
    "stroke-dasharray": formula ? "3 2.5" : "none",
    d: ringed.map((place) => circlePath(place, radius + (formula ? -1 : 3.5))).join(""),
  });
  const crossed = edgesAmong(shape, removed).flatMap((edge) => courses[edge] ?? []);
  const cross = (/** @type {Course} */ { middle }) => `M${at(middle)}m-7 -7l14 14m0 -14l-14 14`;
  layer("crosses", { stroke: palette.accent, d: crossed.map(cross).join("") });

  // The engine writes this markup, and it holds no text of the user's.
  const ink = layer("formula", { color: palette.ink });
  if (ink.property("markup") !== formula?.svg)
    ink.property("markup", formula?.svg).html(formula?.svg ?? "");

  layer("nodes", { stroke: formula ? "none" : palette.grey })
    .selectAll("circle")
    .data(shape.ids.slice(0, places.length), (id) => id)
    .join((enter) => enter.append("circle").attr("class", "node"))
    .each(function (_, node) {
      const disc = /** @type {Element} */ (this);
      setAttribute(disc, "data-id", shape.ids[node]);
      setAttribute(disc, "r", String(radius));
      setAttribute(disc, "cx", places[node].x.toFixed(1));
      setAttribute(disc, "cy", places[node].y.toFixed(1));
      setAttribute(disc, "fill", paint(node).fill);
    });

  const size = font ?? FONT;
  const names = (font ? places : []).map(({ x, y }, node) => {
    const text = scene.label(node) ?? shape.ids[node];
    const isInside = [...text].length <= (size > 1.25 * FONT ? 2 : 3);
    const below = isInside ? 0.35 * size : radius + size + 3;
    return {
      id: shape.ids[node],
      text,
      x,
      y: y + below,
      fill: isInside ? paint(node).ink : palette.ink,
    };
  });
  write(layer("names", { "font-size": size }), names);
  const values = edgeCaptions(shape);
  const captions = (font ? lines : []).flatMap(({ middle: { x, y } }, edge) => {
    const text = scene.bond(edge) ? undefined : values[edge];
    return text ? [{ id: String(edge), text, x, y: y + 0.3 * size, fill: palette.grey }] : [];
  });
  write(layer("values", { "font-size": 0.9 * size, stroke: palette.paper }), captions);
}

/**
 * The edges that join any of these pairs of nodes.
 * @param {import("./engine.js").Shape} shape
 * @param {[number, number][]} pairs
 * @returns {number[]}
 */
export function edgesAmong({ ends, directed }, pairs) {
  const wanted = new Set(
    pairs.flatMap(([a, b]) => (directed ? [`${a},${b}`] : [`${a},${b}`, `${b},${a}`])),
  );
  return pairs.length > 0 ? range(ends.length).filter((edge) => wanted.has(ends[edge].join())) : [];
}

/**
 * @param {import("d3-selection").Selection<Element, unknown, null, undefined>} parent
 * @param {{id: string, text: string, x: number, y: number, fill: string}[]} texts
 */
function write(parent, texts) {
  parent
    .selectAll("text")
    .data(texts, ({ id }) => id)
    .join("text")
    .each(function ({ text, x, y, fill }) {
      const element = /** @type {Element} */ (this);
      setText(element, short(text, 14));
      setAttribute(element, "x", x.toFixed(1));
      setAttribute(element, "y", y.toFixed(1));
      setAttribute(element, "fill", fill);
    });
}

/**
 * @param {Course} course
 * @param {string} [bond]
 * @returns {{solid: string, dashed?: string}}
 */
function strokes(course, bond) {
  const beside = (/** @type {number} */ aside) =>
    `M${[course.from, course.to].map((end) => at(shifted(end, course, 0, aside))).join("L")}`;
  if (bond === "aromatic") return { solid: beside(-2.5), dashed: beside(2.5) };
  if (bond === "double") return { solid: beside(-2.5) + beside(2.5) };
  return { solid: bond === "triple" ? beside(-4) + beside(0) + beside(4) : course.path };
}

/**
 * @param {Course} course
 * @param {number} radius
 * @returns {string}
 */
function arrowhead({ middle, to, isLoop }, radius) {
  const corner = (/** @type {number} */ back, /** @type {number} */ aside) =>
    at(shifted(to, { from: middle, to }, -radius - back, aside));
  return isLoop ? "" : `M${corner(0, 0)}L${corner(10, 4)}L${corner(10, -4)}Z`;
}
