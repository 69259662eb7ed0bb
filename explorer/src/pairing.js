// Which models go with which graphs.

/** @typedef {import("./library.js").Library} Library */
/** @typedef {import("./library.js").Entry} Entry */
/** @typedef {import("./library.js").Shelf} Shelf */
/** @typedef {import("./library.js").Choice} Choice */

/**
 * @param {Choice} choice
 * @returns {Entry[]}
 */
export function shownBy({ first, second, compare }) {
  return compare && second ? [first, second] : [first];
}

/**
 * @param {Library} library
 * @param {Entry} entry
 * @param {import("./engine.js").Source} source
 * @returns {boolean}
 */
function reads({ engine }, { model }, source) {
  return !(engine.read(source, model, {}) instanceof Error);
}

/**
 * @param {Library} library
 * @param {Entry} entry
 * @param {Shelf} shelf
 * @returns {boolean}
 */
function suits(library, entry, { sheets, options }) {
  return reads(library, entry, { document: sheets[0].now.document, options });
}

/**
 * Gives example graphs their own models back, in place of any that only waited there for a graph.
 * @param {Library} library
 * @param {Shelf} shelf
 */
export function dropMisfits(library, shelf) {
  const { choice } = shelf;
  const examples = library.entries.filter((entry) => entry.home === shelf);
  for (const side of /** @type {const} */ (["first", "second"])) {
    const entry = choice[side];
    if (!entry || examples.length === 0 || suits(library, entry, shelf)) continue;
    choice[side] =
      examples.find((it) => it !== choice.first && it !== choice.second) ?? examples[0];
  }
}

/**
 * The models for a graph that is new to the page: those that it was saved with, or else the user's
 * own, or else an example that reads its features.
 * @param {Library} library
 * @param {import("./sheet.js").Contents} graph
 * @param {object} options
 * @param {Choice} present
 * @returns {Choice}
 */
export function choiceFor(library, { document, models = [] }, options, present) {
  const saved = models.flatMap(
    (checksum) => library.entries.find(({ model }) => model.checksum === checksum) ?? [],
  );
  if (saved.length > 0) return { first: saved[0], second: saved[1], compare: saved.length > 1 };

  const shown = shownBy(present);
  const all = [...new Set([...shown, ...library.entries])];
  const able = all.filter(({ model }) => document.form !== "smiles" || model.takesSmiles);
  const own = able.filter((entry) => !entry.home);
  // Each trial runs a model on the whole graph, so a rank is tried only if those above it are empty.
  const readers = (/** @type {Entry[]} */ entries) =>
    entries.filter((entry) => reads(library, entry, { document, options }));
  const ranks = [
    () => readers(own),
    // Why the user's model cannot read it is worth more than an example's verdict.
    () => own.filter((entry) => shown.includes(entry)),
    () => readers(able.filter(({ model }) => model.readsFeatures)),
    () => readers(able),
  ];
  const [first, second] = ranks.find((rank) => rank().length > 0)?.() ?? shown;
  return { first, second, compare: shown.includes(first) && shown.includes(second) };
}

/**
 * Where to show a model that is chosen beside `shelf`. Example graphs give way to ones that it reads.
 * @param {Library} library
 * @param {Entry} entry
 * @param {Shelf} shelf
 * @returns {Shelf}
 */
export function shelfFor(library, entry, shelf) {
  if (!library.isExample(shelf)) return shelf;
  const own = library.shelves.filter((other) => !library.isExample(other)).reverse();
  return (
    entry.home ??
    [shelf, ...own, ...library.shelves].find((other) => suits(library, entry, other)) ??
    shelf
  );
}

/**
 * What to compare `first` with, if the user has not said.
 * @param {Library} library
 * @param {Entry} first
 * @returns {Entry}
 */
export function partnerOf({ entries }, first) {
  return entries.find((entry) => entry !== first && entry.home === first.home) ?? first;
}
