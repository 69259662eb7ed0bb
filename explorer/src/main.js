// Starts the page, and ties its controls to the explorer.

import { counted, find, setText } from "./dom.js";
import { Explorer } from "./explorer.js";
import { listenToKeys } from "./keyboard.js";
import { openFile, unpack } from "./library.js";
import { savePicture, saveResult } from "./save.js";

/** @param {string} text Without any, the notice goes away. */
function complain(text) {
  find("#problem", HTMLElement).hidden = text === "";
  setText(find("#problem p", HTMLElement), text);
}

/**
 * @param {string} selector
 * @param {string} type
 * @param {(element: any) => void} action What it throws is shown to the user.
 */
function on(selector, type, action) {
  for (const element of document.querySelectorAll(selector)) {
    element.addEventListener(type, () => {
      try {
        action(element);
      } catch (error) {
        complain(/** @type {Error} */ (error).message);
      }
    });
  }
}

/** @param {Explorer} explorer */
function listenToChoices(explorer) {
  const turn = (/** @type {number} */ by) => {
    const { sheets, sheet } = explorer;
    explorer.showSheet(sheets[(sheets.indexOf(sheet) + by + sheets.length) % sheets.length]);
  };
  on("#graph", "change", (menu) => explorer.showSheet(explorer.sheets[menu.selectedIndex]));
  on("#previous", "click", () => turn(-1));
  on("#next", "click", () => turn(1));
  on("#compare", "change", (box) => explorer.compare(box.checked));
  on("#class", "change", (menu) => {
    explorer.className = explorer.classes[menu.selectedIndex - 1];
    explorer.render();
  });
  on(".model", "change", (menu) => {
    const entry = [...explorer.models.values()].flat()[menu.selectedIndex];
    const side = explorer.panels.findIndex((panel) => panel.menu === menu);
    explorer.showModels(explorer.shown.with(side, entry), entry);
  });
  on("[data-zoom]", "click", (button) => {
    const factor = Number(button.dataset.zoom);
    if (factor === 0) explorer.fit();
    else explorer.panels[0].view.zoomBy(factor);
  });
  on("#help", "click", () => find("#manual", HTMLDialogElement).showModal());
  new ResizeObserver(() => explorer.fit()).observe(explorer.panels[0].view.element);
}

/** @param {Explorer} explorer */
function listenToTools(explorer) {
  on("#add", "click", () => explorer.addNode());
  on("#delete", "click", () => explorer.edit((sheet) => sheet.deleteSelection()));
  on("#undo", "click", () => explorer.edit((sheet) => sheet.undo()));
  on("#redo", "click", () => explorer.edit((sheet) => sheet.redo()));
  on("#tidy", "click", () => {
    explorer.sheet.tidy();
    explorer.refresh();
  });
  on("#connect", "click", () =>
    explorer.edit((sheet) => {
      if (sheet.connecting === undefined) sheet.connecting = sheet.selected;
      else sheet.toggleEdge(sheet.connecting, sheet.selected ?? sheet.connecting);
    }),
  );
  on("#label", "change", (menu) =>
    explorer.edit((sheet) => sheet.setFeatures({ label: explorer.labels[menu.selectedIndex] })),
  );
  on("#attributes", "change", (field) => {
    const x = (field.value.match(/[^\s,;]+/g) ?? []).map(Number);
    if (x.length !== explorer.attributes || !x.every(Number.isFinite)) {
      const wanted = counted(explorer.attributes, "number");
      throw new Error(`A node needs ${wanted}, with spaces between and a point for decimals.`);
    }
    complain("");
    explorer.edit((sheet) => sheet.setFeatures({ x }));
  });
}

/** @param {Explorer} explorer */
function listenToFiles(explorer) {
  on("#open", "click", () => find("#files", HTMLElement).click());
  on("#files", "change", (input) => {
    open(explorer, [...input.files]);
    input.value = "";
  });
  on("#save-svg", "click", () => savePicture(explorer));
  on("#save-json", "click", () => saveResult(explorer));
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(explorer, [...(event.dataTransfer?.files ?? [])]);
    });
  }
}

/**
 * @param {Explorer} explorer
 * @param {File[]} files
 */
async function open(explorer, files) {
  const entries = [];
  const shelves = [];
  const problems = [];
  for (const file of files) {
    try {
      const opened = await openFile(file);
      if ("model" in opened) entries.push(opened);
      else shelves.push(opened);
    } catch (error) {
      problems.push(`${file.name}: ${/** @type {Error} */ (error).message}`);
    }
  }
  complain(problems.join("\n"));
  explorer.entries.push(...entries);
  explorer.shelves.push(...shelves);
  if (shelves.length > 0) explorer.showSheet(shelves[0].sheets[0]);
  if (entries.length > 0) explorer.showModels(entries.slice(0, 2), entries[0]);
}

async function start() {
  on("#problem button", "click", () => complain(""));
  const { entries, shelves } = await unpack(JSON.parse(find("#contents", HTMLScriptElement).text));
  const explorer = new Explorer(entries, shelves);
  listenToChoices(explorer);
  listenToTools(explorer);
  listenToFiles(explorer);
  listenToKeys(explorer);
  explorer.refresh();
}

start().catch((error) => {
  const remedy = "It needs WebAssembly with SIMD, which browsers have had since 2023.";
  complain(`The explorer cannot start: ${error.message}. ${remedy}`);
});
