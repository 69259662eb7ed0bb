// The controls that choose what is shown, and the words above the pictures.

import { group } from "d3-array";
import { select } from "d3-selection";
import { counted, find, on, say, setMenu, setText } from "./dom.js";
import { patternTitle, summary, title } from "./sentences.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

const INTRO =
  "Edit the graph, and the prediction and its explanation follow. Help says how to read them.";

/** @param {Explorer} explorer */
export function listenToMenus(explorer) {
  const { library } = explorer;
  const turn = (/** @type {number} */ by) => {
    const { sheets } = library;
    explorer.showSheet(
      sheets[(sheets.indexOf(explorer.sheet) + by + sheets.length) % sheets.length],
    );
  };
  on("#graph", "change", (menu) => explorer.showSheet(library.sheets[menu.selectedIndex]));
  on("#previous", "click", () => turn(-1));
  on("#next", "click", () => turn(1));
  on("#smiles", "input", (field) => explorer.type(field.value));
  on("#compare", "change", (box) => explorer.compare(box.checked));
  on("#class", "change", (menu) => {
    explorer.className = [...classes(explorer).keys()][menu.selectedIndex - 1];
    explorer.render();
  });
  on(".model", "change", (menu) => {
    const side = explorer.panels.findIndex((panel) => panel.menu === menu);
    explorer.showModel([...models(explorer).values()].flat()[menu.selectedIndex], side);
  });
  on("[data-zoom]", "click", (button) => {
    const factor = Number(button.dataset.zoom);
    if (factor === 0) explorer.fit();
    else explorer.panels[0].view.zoomBy(factor);
  });
  explorer.addEventListener("render", () => {
    renderWords(explorer);
    renderMenus(explorer);
    renderOverlay(explorer);
  });
}

/**
 * In the order of their menu.
 * @param {Explorer} explorer
 * @returns {Map<import("./library.js").Shelf | undefined, import("./library.js").Entry[]>}
 */
function models({ library }) {
  return group(library.entries, (entry) => entry.home);
}

/**
 * The title of each class of the models that are shown.
 * @param {Explorer} explorer
 * @returns {Map<string, string>}
 */
function classes({ shown }) {
  return new Map(
    shown.flatMap((entry) =>
      entry.model.classes.map((name, output) => [name, title(entry, output)]),
    ),
  );
}

/** @param {Explorer} explorer */
function renderWords({ library, shelf, sheet, shown, readings, scene, panels, typo }) {
  const stranger = shown.find((entry) => entry.home && entry.home !== shelf);
  const caveat =
    stranger &&
    !sheet.isMolecule &&
    `${stranger.name} is an example model, ${stranger.model.origin}. Open your own for an answer about your data.`;
  const borrowed = sheet.isMolecule ? stranger?.home?.intro : undefined;
  setText(find("#intro", HTMLElement), shelf.intro ?? borrowed ?? (caveat || INTRO));
  setText(
    find("#summary", HTMLElement),
    summary(readings, scene.pattern === "degree" || sheet.isEdited ? undefined : scene.pattern),
  );

  select("#verdicts")
    .selectAll("p")
    .data(shown)
    .join((enter) =>
      enter.append("p").call((row) => ["span", "b"].forEach((tag) => row.append(tag))),
    )
    .classed("flipped", (_, side) => panels[side].element.classList.contains("flipped"))
    .each(function (entry, side) {
      const [name, verdict] = /** @type {Element} */ (this).children;
      setText(name, entry.name);
      setText(verdict, find(".verdict", HTMLElement, panels[side].element).textContent ?? "");
    });

  const field = find("#smiles", HTMLInputElement);
  find("#molecule", HTMLElement).hidden = !library.entries.some(({ model }) => model.takesSmiles);
  const text = sheet.isMolecule ? sheet.now.document.text : "";
  if (typo === undefined && field.value.trim() !== text) field.value = text;
  field.setAttribute("aria-invalid", String(Boolean(typo)));
  say(find("#typo", HTMLElement), typo ?? "");

  const notes = shelf.notes ?? [];
  const flags = find("#options", HTMLInputElement).value.trim();
  const heading = [
    "Options for files",
    flags && `(${flags})`,
    notes.length > 0 && `· ${counted(notes.length, "note")}`,
  ];
  setText(find("#reading summary", HTMLElement), heading.filter(Boolean).join(" "));
  select("#notes")
    .selectAll("li")
    .data(notes)
    .join("li")
    .text((note) => note);
}

/** @param {Explorer} explorer */
function renderMenus(explorer) {
  const { library, shown, className } = explorer;
  find("#compare", HTMLInputElement).checked = shown.length === 2;
  find("label:has(#compare)", HTMLElement).hidden = library.entries.length < 2;
  const shelves = library.shelves.map(({ name, sheets }) => ({
    name,
    options: sheets.map(
      (sheet) => sheet.contents.name + (sheet.isEdited && !sheet.isMolecule ? " (edited)" : ""),
    ),
  }));
  setMenu(find("#graph", HTMLSelectElement), shelves, library.sheets.indexOf(explorer.sheet));

  const titles = classes(explorer);
  const chosen = 1 + [...titles.keys()].findIndex((name) => name === className);
  setMenu(
    find("#class", HTMLSelectElement),
    [{ options: ["the answer", ...titles.values()] }],
    chosen,
  );
  find("#class-field", HTMLElement).hidden = titles.size < 2;

  const homes = models(explorer);
  const groups = [...homes].map(([home, entries]) => ({
    name: home?.name ?? "Your models",
    options: entries.map((entry) => entry.name),
  }));
  const listed = [...homes.values()].flat();
  shown.forEach((entry, side) => {
    setMenu(explorer.panels[side].menu, groups, listed.indexOf(entry));
    explorer.panels[side].menu.title = entry.model.origin;
  });
}

/** @param {Explorer} explorer */
function renderOverlay(explorer) {
  const { shape, pattern: ringed = null } = explorer.scene;
  const patterns = [
    null,
    ...Object.keys(shape.masks).filter((name) => name !== "degree"),
    "degree",
  ];
  select("#overlay")
    .selectAll("label")
    .data(patterns, (pattern) => JSON.stringify(pattern))
    .join((enter) => {
      const label = enter.append("label").text((name) => patternTitle(name ?? "None"));
      label.append("input").attr("type", "radio").attr("name", "overlay");
      return label;
    })
    .select("input")
    .property("checked", (pattern) => pattern === ringed)
    .on("change", (_, pattern) => {
      explorer.overlay = pattern;
      explorer.render();
    });
}
