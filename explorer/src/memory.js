// Keeps the user's files and edits in the tab's own storage, so that a reload loses nothing.

import { sum } from "d3-array";
import { notify } from "./dom.js";
import { decoded } from "./library.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

/** @typedef {{entries: number, shelves: number}} Given How many of each came with the page. */

/** About what browsers store for a page. Far more would take long to fail. */
const MOST_LETTERS = 5 << 20;

/**
 * Brings back what was kept, and keeps it again whenever the page is left.
 * @param {Explorer} explorer As it starts.
 * @param {string} contents The page's own. What was kept for other contents is of no use.
 */
export function remember(explorer, contents) {
  const { library } = explorer;
  let hash = 0;
  for (let place = 0; place < contents.length; place++)
    hash = (31 * hash + contents.charCodeAt(place)) | 0;
  const key = `graphcam ${location.pathname} ${hash}`;
  const given = { entries: library.entries.length, shelves: library.shelves.length };

  /** @returns {boolean} Whether the storage took it. It may be turned off. */
  const keep = () => {
    try {
      sessionStorage.removeItem(key);
      if (letters(library, given) > MOST_LETTERS) return false;
      sessionStorage.setItem(key, JSON.stringify(snapshot(explorer, given)));
      return true;
    } catch {
      return false;
    }
  };
  // A phone sends no `beforeunload`.
  addEventListener("pagehide", keep);
  document.addEventListener("visibilitychange", () => document.hidden && keep());
  addEventListener("beforeunload", (event) => {
    const hasFiles =
      library.entries.length > given.entries || library.shelves.length > given.shelves;
    // Closing the tab empties its storage, and nothing tells that from a reload.
    const isUnsaved = library.sheets.some(
      (sheet) => sheet.isEdited && !sheet.isMolecule && sheet.now.document.text !== sheet.stored,
    );
    if ((!keep() && hasFiles) || isUnsaved) event.preventDefault();
  });

  let kept;
  try {
    kept = JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return;
  }
  if (kept) restore(explorer, kept);
}

/**
 * A snapshot has at least so many.
 * @param {import("./library.js").Library} library
 * @param {Given} given
 * @returns {number}
 */
function letters({ entries, shelves, sheets }, given) {
  const opened = shelves
    .slice(given.shelves)
    .flatMap((shelf) => shelf.sheets.map((it) => it.contents));
  const states = sheets.flatMap(({ past, future }) => [...past, ...future]);
  const texts = [...opened, ...states].map(({ document }) => document.text);
  return sum(
    [...texts, ...entries.slice(given.entries).map(({ bytes }) => bytes)],
    ({ length }) => length,
  );
}

/**
 * @param {Explorer} explorer
 * @param {Given} given
 */
function snapshot({ library, sheet, className, overlay }, given) {
  const { entries, shelves, sheets } = library;
  const encoded = (/** @type {Uint8Array} */ bytes) =>
    btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return {
    models: entries
      .slice(given.entries)
      .map(({ file, bytes }) => ({ file, base64: encoded(bytes) })),
    shelves: shelves.slice(given.shelves).map(({ name, options, notes, isTyped, sheets }) => ({
      name,
      options,
      notes,
      isTyped,
      graphs: sheets.map((it) => it.contents),
    })),
    choices: shelves.map(({ choice: { first, second, compare } }) => ({
      first: entries.indexOf(first),
      second: second ? entries.indexOf(second) : -1,
      compare,
    })),
    histories: sheets.map(({ past, now, future, stored }) =>
      past.length + future.length > 0 ? { past, now, future, stored } : null,
    ),
    sheet: sheets.indexOf(sheet),
    className,
    overlay,
  };
}

/**
 * @param {Explorer} explorer
 * @param {ReturnType<typeof snapshot>} kept
 */
function restore(explorer, kept) {
  const { library } = explorer;
  const { entries, shelves } = library;
  kept.models.forEach(({ file, base64 }) => library.addModel(file, decoded(base64)));
  kept.shelves.forEach((contents) => library.addShelf(contents, shelves[0].choice));
  kept.choices.forEach(({ first, second, compare }, place) => {
    shelves[place].choice = { first: entries[first], second: entries[second], compare };
  });
  const { sheets } = library;
  kept.histories.forEach((history, place) => Object.assign(sheets[place], history));
  Object.assign(explorer, {
    sheet: sheets[kept.sheet],
    className: kept.className,
    overlay: kept.overlay,
  });
  if (sheets.some((sheet) => sheet.isEdited && !sheet.isMolecule)) {
    notify("Your edits are still here, and Undo takes them back.");
  }
}
