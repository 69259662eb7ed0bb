// The keys. They leave menus and fields their own, and the arrows act only in a picture.

import { least, range } from "d3-array";
import { find } from "./dom.js";
import { distance } from "./layout.js";
import { unlessFailed } from "./reading.js";
import { selection } from "./tools.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */
/** @typedef {import("./layout.js").Point} Point */

/** @type {Record<string, Point | undefined>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** @type {Record<string, string | undefined>} The button that each key presses. */
const BUTTONS = {
  n: "#add",
  e: "#connect",
  backspace: "#delete",
  t: "#tidy",
  "[": "#previous",
  "]": "#next",
  "+": "[data-zoom='1.4']",
  "=": "[data-zoom='1.4']",
  "-": "[data-zoom='0.7']",
  0: "[data-zoom='0']",
};

/** @param {Explorer} explorer */
export function listenToKeys(explorer) {
  const press = (/** @type {string} */ button) => find(button, HTMLElement).click();
  document.addEventListener("keydown", (event) => {
    if (document.querySelector("dialog[open], input:not([type=checkbox], [type=radio]):focus"))
      return;
    const key = event.key.toLowerCase();
    const target = /** @type {Element} */ (event.target);
    const side = explorer.panels.findIndex((panel) => panel.view.element === target);
    const arrow = ARROWS[event.key];
    // AltGr, which some keyboards need for brackets, shows as Ctrl with Alt.
    if ((event.ctrlKey && !event.altKey) || event.metaKey) {
      if (key !== "z" && key !== "y") return;
      press(key === "y" || event.shiftKey ? "#redo" : "#undo");
    } else if (key === "?") press("#help");
    else if (key === "escape") explorer.act((sheet) => sheet.select());
    else if (key === "delete") press("#delete");
    else if (!target.closest(".graph, .ranking") || (arrow && event.altKey)) return;
    else if (key === "l") nextLabel(explorer);
    else if (key === "b") nextEdge(explorer);
    else if (BUTTONS[key]) press(BUTTONS[key]);
    else if (side < 0) return;
    else if (key === "enter") press("#connect");
    else if (arrow && explorer.sheet.selected !== undefined) step(explorer, arrow, event.shiftKey);
    else if (arrow || key === "pagedown") stepInRank(explorer, side, 1);
    else if (key === "pageup") stepInRank(explorer, side, -1);
    else return;
    event.preventDefault();
  });
}

/**
 * Selects the nearest node in a direction, or moves the selected one that way.
 * @param {Explorer} explorer
 * @param {Point} direction
 * @param {boolean} move
 */
function step(explorer, direction, move) {
  const { places } = explorer.scene;
  explorer.act((sheet) => {
    const node = sheet.selected ?? -1;
    const from = places[node];
    if (!from) return;
    if (move && !sheet.isMolecule) {
      sheet.move(node, { x: from.x + 15 * direction.x, y: from.y + 15 * direction.y }, false);
      return;
    }
    const ahead = (/** @type {Point} */ { x, y }) =>
      (x - from.x) * direction.x + (y - from.y) * direction.y;
    const candidates = range(places.length).filter((other) => ahead(places[other]) > 1);
    // A node off to the side counts as further away.
    const cost = (/** @type {Point} */ point) => distance(from, point) ** 2 / ahead(point);
    sheet.select(least(candidates, (other) => cost(places[other])) ?? node);
  });
}

/**
 * @param {Explorer} explorer
 * @param {number} side The panel whose ranking to follow.
 * @param {1 | -1} by
 */
function stepInRank(explorer, side, by) {
  const reading = unlessFailed(explorer.outcomes[side]);
  // A node-level model ranks anew for each node that is selected.
  const order = reading && !reading.byNode ? reading.order : range(explorer.scene.shape.ids.length);
  explorer.act((sheet) => {
    const rank = order.findIndex((node) => node === sheet.selected);
    sheet.select(order.at(rank < 0 ? Math.min(by, 0) : (rank + by) % order.length));
  });
}

/**
 * Goes through the edges of the selected node, and back to that node.
 * @param {Explorer} explorer
 */
function nextEdge(explorer) {
  const { ends } = explorer.scene.shape;
  explorer.act((sheet) => {
    const node = (sheet.pivot = sheet.selected ?? sheet.pivot);
    const edges = range(ends.length).filter((edge) => ends[edge].some((end) => end === node));
    const next = edges[edges.findIndex((edge) => edge === sheet.selectedEdge) + 1];
    if (edges.length > 0 && !sheet.isMolecule)
      sheet.select(next === undefined ? node : undefined, next);
  });
}

/** @param {Explorer} explorer */
function nextLabel(explorer) {
  const { fields, place } = selection(explorer);
  const { key, labels, values } = fields.find((field) => field.labels) ?? {};
  if (key === undefined || !labels) return;
  const next = labels.findIndex((label) => label === values?.[place]) + 1;
  explorer.edit((editor) => editor.set(key, labels[next % labels.length]));
}
