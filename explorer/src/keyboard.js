// The keys. Letters act only while a picture has the focus, so that menus keep their own.

import { least } from "d3-array";
import { find } from "./dom.js";
import { distance } from "./layout.js";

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
  enter: "#connect",
  delete: "#delete",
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
    if (document.querySelector("dialog[open], #attributes:focus")) return;
    const key = event.key.toLowerCase();
    const side = explorer.panels.findIndex((panel) => panel.view.element === event.target);
    const arrow = ARROWS[event.key];
    // AltGr, which some keyboards need for brackets, shows as Ctrl with Alt.
    if ((event.ctrlKey && !event.altKey) || event.metaKey) {
      if (key !== "z" && key !== "y") return;
      press(key === "y" || event.shiftKey ? "#redo" : "#undo");
    } else if (key === "?") press("#help");
    else if (key === "escape") explorer.edit((sheet) => sheet.select());
    else if (side < 0 || (arrow && event.altKey)) return;
    else if (arrow && explorer.sheet.node) step(explorer, arrow, event.shiftKey);
    else if (arrow || key === "pagedown") stepInRank(explorer, side, 1);
    else if (key === "pageup") stepInRank(explorer, side, -1);
    else if (key === "l") nextLabel(explorer);
    else if (BUTTONS[key]) press(BUTTONS[key]);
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
  explorer.edit((sheet) => {
    const key = sheet.selected ?? "";
    const from = sheet.at(key);
    if (move) {
      sheet.positions.set(key, { x: from.x + 15 * direction.x, y: from.y + 15 * direction.y });
      return;
    }
    const ahead = (/** @type {Point} */ { x, y }) =>
      (x - from.x) * direction.x + (y - from.y) * direction.y;
    const candidates = sheet.graph.nodes.filter((node) => ahead(sheet.at(node.key)) > 1);
    // A node off to the side counts as further away.
    const cost = (/** @type {Point} */ point) => distance(from, point) ** 2 / ahead(point);
    sheet.select(least(candidates, (node) => cost(sheet.at(node.key)))?.key ?? key);
  });
}

/**
 * @param {Explorer} explorer
 * @param {number} side The panel whose ranking to follow.
 * @param {1 | -1} by
 */
function stepInRank(explorer, side, by) {
  const outcome = explorer.outcomes[side];
  explorer.edit((sheet) => {
    const { nodes } = sheet.graph;
    const order = outcome instanceof Error ? nodes : outcome.order.map((place) => nodes[place]);
    const rank = order.findIndex((node) => node.key === sheet.selected);
    sheet.select(order.at(rank < 0 ? Math.min(by, 0) : (rank + by) % order.length)?.key);
  });
}

/** @param {Explorer} explorer */
function nextLabel(explorer) {
  const { labels, sheet } = explorer;
  const next = labels.findIndex((label) => label === sheet.node?.label) + 1;
  if (labels.length > 0)
    explorer.edit(() => sheet.setFeatures({ label: labels[next % labels.length] }));
}
