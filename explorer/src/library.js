// The models and graphs to choose from: those inside the page, and those that the user opens.

import wasm from "graphcam.wasm";
import { Model } from "../../runtime/wasm/js/index.js";
import { isShown } from "./shown.js";
import { fromNodeLink } from "./graph.js";
import { Sheet } from "./sheet.js";

/**
 * Graphs from one source.
 * @typedef {object} Shelf
 * @property {string} name
 * @property {Sheet[]} sheets
 * @property {boolean} example Whether some of the page's models were trained for just this shelf.
 * @property {string} [intro] What the page says while it shows the shelf with its first models.
 * @property {Map<string, string>} classes What each class means.
 * @property {Map<string, string>} labels What to write for each node label.
 */

/** @typedef {{name: string, model: Model, shelf?: Shelf}} Entry */

/**
 * What build.js or `graphcam explore` has put in the page.
 * @typedef {object} Contents
 * @property {{name: string, base64: string, shelf?: string}[]} models
 * @property {{name: string, graphs: any[], intro?: string, classes?: object, labels?: object}[]} shelves
 */

const MOST_BYTES = 256 << 20;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/**
 * @param {Uint8Array} bytes
 * @returns {Promise<Model>}
 */
async function load(bytes) {
  const model = await Model.load(bytes, { wasm: await (compiled ??= WebAssembly.compile(wasm)) });
  if (!isShown(model)) {
    throw new Error(
      "this page shows classifiers of graphs without edge data; use `graphcam explain`",
    );
  }
  return model;
}

/**
 * @param {any} json
 * @param {string} fallback The name of a graph that has none.
 * @returns {Sheet}
 */
function sheetOf(json, fallback) {
  return new Sheet(String(json?.graph?.name || fallback), fromNodeLink(json));
}

/**
 * @param {Contents} contents
 * @returns {Promise<{entries: Entry[], shelves: Shelf[]}>}
 */
export async function unpack(contents) {
  const shelves = contents.shelves.map(({ name, graphs, intro, classes, labels }) => ({
    name,
    intro,
    example: contents.models.some((model) => model.shelf === name),
    sheets: graphs.map((json, index) => sheetOf(json, `graph ${index}`)),
    classes: new Map(Object.entries(classes ?? {})),
    labels: new Map(Object.entries(labels ?? {})),
  }));
  const entries = contents.models.map(async ({ name, base64, shelf }) => ({
    name,
    model: await load(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))),
    shelf: shelves.find(({ name }) => name === shelf),
  }));
  return { entries: await Promise.all(entries), shelves };
}

/**
 * Reads a model, or a file of graphs.
 * @param {File} file
 * @returns {Promise<Entry | Shelf>}
 */
export async function openFile(file) {
  if (file.size > MOST_BYTES) {
    throw new Error("it is larger than the 256 MB that this page reads; use `graphcam explain`");
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  if (start === "GCAM" || /\.gcam$/i.test(file.name)) {
    return { name: file.name.replace(/\.gcam$/i, ""), model: await load(bytes) };
  }
  const encoding = { "\xFF\xFE": "utf-16le", "\xFE\xFF": "utf-16be" }[start.slice(0, 2)] ?? "utf-8";
  let text;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`it is neither a model nor UTF-8 text; ${OTHER_FORMATS}`);
  }
  const sheets = parse(text);
  if (sheets.length === 0) throw new Error("it holds no graph");
  return { name: file.name, sheets, example: false, classes: new Map(), labels: new Map() };
}

const OTHER_FORMATS =
  "this page reads node-link JSON, and `graphcam explore` makes a page from any other format";

/**
 * One graph, a list of them, or one on each line.
 * @param {string} text
 * @returns {Sheet[]}
 */
function parse(text) {
  if (!/^\s*($|[{[])/.test(text)) throw new Error(`it is not JSON; ${OTHER_FORMATS}`);
  const lines = text.split(/\r\n?|\n/).map((line, index) => ({ line, place: `line ${index + 1}` }));
  const filled = lines.filter(({ line }) => line.trim() !== "");
  const byLine = filled.length !== 1 && filled.slice(0, 1).every(({ line }) => isJson(line));
  const values = byLine
    ? filled.map(({ line, place }) => ({ json: within(place, () => JSON.parse(line)), place }))
    : [JSON.parse(text)].flat().map((json, index) => ({ json, place: `graph ${index}` }));
  return values.map(({ json, place }, index) =>
    within(place, () => sheetOf(json, `graph ${index}`)),
  );
}

/**
 * @param {string} text
 * @returns {boolean}
 */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Puts `place` before the message of any failure.
 * @template T
 * @param {string} place
 * @param {() => T} work
 * @returns {T}
 */
function within(place, work) {
  try {
    return work();
  } catch (cause) {
    throw new Error(`${place}: ${/** @type {Error} */ (cause).message}`, { cause });
  }
}
