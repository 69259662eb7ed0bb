// What all panels draw alike.

import { courses } from "./geometry.js";
import { layOut } from "./layout.js";
import { alias } from "./library.js";
import { screenPalette } from "./scale.js";

/** @typedef {import("./layout.js").Point} Point */
/** @typedef {import("./engine.js").Shape} Shape */
/** @typedef {import("./sheet.js").State} State */
/** @typedef {import("./geometry.js").Course} Course */

/**
 * @typedef {object} Scene
 * @property {import("./sheet.js").Sheet} sheet
 * @property {Shape} shape
 * @property {boolean} drawn If not, it has no places and no courses.
 * @property {Point[]} places
 * @property {Course[]} courses
 * @property {{places: Point[], courses: Course[]}} ghosts What the last edit removed.
 * @property {string} [pattern] The one whose nodes are ringed.
 * @property {(node: number) => string | undefined} label
 * @property {(edge: number) => string | undefined} bond Its kind, where the examples give one.
 * @property {import("./scale.js").Palette} palette
 */

/** Larger graphs are explained and ranked, but not drawn. */
export const MOST_DRAWN = { nodes: 3000, edges: 30_000 };
/** Edges with words on them are this much longer. */
const WORDY = 1.7;

/**
 * @param {Shape} shape
 * @returns {boolean}
 */
function isDrawn({ ids, ends }) {
  return ids.length <= MOST_DRAWN.nodes && ends.length <= MOST_DRAWN.edges;
}

/**
 * The same graph always gets the same places.
 * @param {Shape} shape
 * @returns {Point[]}
 */
export function tidyPlaces(shape) {
  if (shape.formula) return shape.formula.atoms.map(([x, y]) => ({ x, y }));
  if (!isDrawn(shape)) return shape.ids.map(() => ({ x: 0, y: 0 }));
  const spread = edgeCaptions(shape).some((text) => text && text.length > 2) ? WORDY : 1;
  return layOut(shape.ids.length, shape.ends).map(({ x, y }) => ({ x: spread * x, y: spread * y }));
}

/**
 * What is written on each edge: its label if a model reads that, or else the one number that it reads.
 * @param {Shape} shape
 * @returns {(string | null)[]}
 */
export function edgeCaptions({ edges: { fields, labels } }) {
  if (fields.some((field) => field.labels)) return labels;
  return fields.length === 1 && !fields[0].values[0]?.includes(",") ? fields[0].values : [];
}

/**
 * @param {import("./library.js").Shelf} shelf
 * @param {import("./sheet.js").Sheet} sheet
 * @param {(state: State) => Shape} shapeOf
 * @param {string | null} [overlay] The pattern to ring, or null for none. By default the data's own.
 * @returns {Scene}
 */
export function sceneOf(shelf, sheet, shapeOf, overlay) {
  const [shape, { before }] = [shapeOf(sheet.now), sheet];
  const drawn = isDrawn(shape) && isDrawn(shapeOf({ document: sheet.contents.document }));
  const all = (sheet.now.places ??= tidyPlaces(shape));
  const places = drawn ? all : [];
  const patterns = Object.keys(shape.masks);
  const choices =
    overlay === null ? [] : [overlay, "motif", patterns.find((name) => name !== "degree")];
  const hasGhosts = drawn && before?.places && !sheet.isMolecule;
  return {
    sheet,
    shape,
    drawn,
    places,
    courses: drawn ? courses(shape.ends, places) : [],
    ghosts: hasGhosts
      ? ghosts(shapeOf(before), before.places ?? [], shape, places)
      : { places: [], courses: [] },
    pattern: choices.find((name) => name !== undefined && patterns.includes(name)),
    label: (node) => {
      const label = shape.nodes.labels[node] ?? undefined;
      return label && (alias(shelf.labels, label) ?? label);
    },
    bond: (edge) => alias(shelf.bonds, shape.edges.labels[edge] ?? ""),
    palette: screenPalette(),
  };
}

/**
 * The nodes and edges of `old` that `shape` lacks.
 * @param {Shape} old
 * @param {Point[]} oldPlaces
 * @param {Shape} shape
 * @param {Point[]} places
 * @returns {Scene["ghosts"]}
 */
function ghosts(old, oldPlaces, shape, places) {
  if (shape.ends.length >= old.ends.length && shape.ids.length >= old.ids.length) {
    return { places: [], courses: [] };
  }
  const present = new Map(shape.ids.map((id, place) => [id, place]));
  const now = old.ids.map((id) => present.get(id));
  const kept = new Set(shape.ends.map((ends) => ends.join()));
  const gone = old.ends.filter((ends) => !kept.has(ends.map((end) => now[end]).join()));
  const where = oldPlaces.map((point, node) => places[now[node] ?? -1] ?? point);
  return {
    places: where.filter((_, node) => now[node] === undefined),
    courses: courses(gone, where),
  };
}
