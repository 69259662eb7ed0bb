// Opening the user's files.

import { find, notify, on } from "./dom.js";
import { choiceFor } from "./pairing.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */
/** @typedef {import("./library.js").Entry} Entry */
/** @typedef {import("./library.js").Shelf} Shelf */
/** @typedef {{name: string, bytes: Uint8Array}} Upload */

const MOST_BYTES = 256 << 20;
/** One of these may hold the nodes or the classes of another file. */
const TABLE = /\.(csv|tsv|txt)(\.gz)?$/i;

/** @param {Explorer} explorer */
export function listenToFiles(explorer) {
  /**
   * The graphs that were opened last, which other options read again, and the models that came with them.
   * @type {{uploads: Upload[], models: Entry[], shelves: Shelf[]}}
   */
  let last = { uploads: [], models: [], shelves: [] };
  const open = async (/** @type {File[]} */ files) => {
    /** @type {string[]} */
    const problems = [];
    const uploads = await uploaded(files, problems);
    const graphs = uploads.filter((upload) => !isModel(upload));
    const models = openModels(explorer, uploads.filter(isModel), problems);
    if (graphs.length > 0)
      last = { uploads: graphs, models, shelves: openGraphs(explorer, graphs, models, problems) };
    report(problems);
  };

  on("#open", "click", () => find("#files", HTMLElement).click());
  on("#files", "change", (input) => open([...input.files]).finally(() => (input.value = "")));
  on("#options", "change", () => {
    /** @type {string[]} */
    const problems = [];
    const shelves = openGraphs(explorer, last.uploads, last.models, problems);
    if (shelves.length > 0) {
      explorer.library.replace(last.shelves, shelves);
      last.shelves = shelves;
    }
    explorer.render();
    report(problems);
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open([...event.dataTransfer.files]);
    });
  }
}

/**
 * @param {File[]} files
 * @param {string[]} problems
 * @returns {Promise<Upload[]>}
 */
async function uploaded(files, problems) {
  const uploads = [];
  for (const file of files) {
    const { name } = file;
    if (file.size > MOST_BYTES) {
      problems.push(
        `${name}: it is larger than the 256 MB that this page reads; use \`graphcam explain\``,
      );
      continue;
    }
    const buffer = await file.arrayBuffer().catch(() => undefined);
    if (buffer) uploads.push({ name, bytes: new Uint8Array(buffer) });
    else
      problems.push(
        `${name}: it cannot be read; if it is a folder, zip it or open its files together`,
      );
  }
  return uploads;
}

/**
 * @param {Upload} upload
 * @returns {boolean}
 */
function isModel({ name, bytes }) {
  return /\.gcam$/i.test(name) || String.fromCharCode(...bytes.subarray(0, 4)) === "GCAM";
}

/**
 * @param {Explorer} explorer
 * @param {Upload[]} uploads
 * @param {string[]} problems
 * @returns {Entry[]}
 */
function openModels(explorer, uploads, problems) {
  const entries = uploads.flatMap(({ name, bytes }) => {
    try {
      return [explorer.library.addModel(name.replace(/\.gcam$/i, ""), bytes)];
    } catch (error) {
      problems.push(`${name}: ${/** @type {Error} */ (error).message}`);
      return [];
    }
  });
  const [first, second] = entries;
  if (!first) return [];
  const [earlier] = explorer.shown;
  explorer.showModel(first, 0);
  const { choice } = explorer.shelf;
  if (second) Object.assign(choice, { second, compare: true });
  else if (!earlier.home && earlier !== first) choice.second = earlier;
  explorer.refresh();
  return entries;
}

/**
 * @param {Explorer} explorer
 * @param {Upload[]} uploads
 * @param {Entry[]} companions The models that were opened with them.
 * @param {string[]} problems
 * @returns {Shelf[]}
 */
function openGraphs(explorer, uploads, companions, problems) {
  const { library } = explorer;
  const [present, [first, second]] = [explorer.shelf.choice, companions];
  const flags = find("#options", HTMLInputElement).value;
  const own = new Set([present.first, ...library.entries].filter((entry) => !entry.home));
  const models = [...own].map((entry) => entry.model.place);
  const groups = uploads.some(({ name }) => TABLE.test(name))
    ? [uploads]
    : uploads.map((it) => [it]);
  const shelves = groups.flatMap((group) => {
    try {
      const files = group.map(({ name, bytes }) => [name, bytes.length]);
      const [contents, notes] = library.engine.ask(
        { open: { files, flags, models } },
        group.map(({ bytes }) => bytes),
      );
      const [graph] = contents.graphs;
      if (contents.graphs.length === 1 && graph.name === "graph 0")
        graph.name = contents.name.replace(/\.\w+$/, "");
      if (
        graph.models?.some((/** @type {string} */ sum) =>
          library.entries.every(({ model }) => model.checksum !== sum),
        )
      ) {
        problems.push(
          `${contents.name} was saved with a model that is not open; open it to get the same results.`,
        );
      }
      const choice = first
        ? { first, second, compare: second !== undefined }
        : choiceFor(library, graph, contents.options, present);
      return [library.addShelf({ ...contents, notes }, choice)];
    } catch (error) {
      problems.push(/** @type {Error} */ (error).message);
      return [];
    }
  });
  if (shelves.length > 0) explorer.showSheet(shelves[0].sheets[0]);
  return shelves;
}

/** @param {string[]} problems */
function report(problems) {
  notify(problems.join("\n"));
  if (problems.some((problem) => / --\w/.test(problem)))
    find("#reading", HTMLDetailsElement).open = true;
}
