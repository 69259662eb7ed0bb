// The controls that edit, and what the page says of the node or edge at hand.

import { select } from "d3-selection";
import { counted, find, notify, on, setAttribute, setMenu, setText } from "./dom.js";
import { edgesAmong } from "./drawing.js";
import { alias } from "./library.js";
import { explainAlike, unlessFailed } from "./reading.js";
import { signed } from "./scale.js";
import { edgeName, predicted } from "./sentences.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */
/** @typedef {import("./engine.js").Field} Field */

/** @param {Explorer} explorer */
export function listenToTools(explorer) {
  on("#add", "click", () => explorer.edit((editor) => editor.addNode()));
  on("#delete", "click", () => explorer.edit((editor) => editor.deleteSelection()));
  on("#undo", "click", () => explorer.act((sheet) => sheet.undo()));
  on("#redo", "click", () => explorer.act((sheet) => sheet.redo()));
  on("#tidy", "click", () => {
    explorer.edit((editor) => editor.tidy());
    explorer.fit();
  });
  on("#connect", "click", () =>
    explorer.edit((editor) => {
      const { sheet } = editor;
      if (sheet.connecting === undefined) sheet.connecting = sheet.selected;
      else editor.toggleEdge(sheet.connecting, sheet.selected ?? sheet.connecting);
    }),
  );
  on("#fields", "change", (control) => {
    const { key, labels } = /** @type {Field} */ (select(control.parentNode).datum());
    explorer.edit((editor) => editor.set(key, labels?.[control.selectedIndex] ?? control.value));
    notify("");
  });
  explorer.addEventListener("render", () => {
    renderButtons(explorer);
    renderFields(explorer);
    setText(find("#status", HTMLElement), status(explorer));
  });
  explorer.addEventListener("hover", (hover) => {
    const { node, event } = /** @type {CustomEvent} */ (hover).detail;
    const tooltip = find("#tooltip", HTMLElement);
    tooltip.hidden = node === undefined || !event;
    if (tooltip.hidden) return;
    setText(tooltip, describe(explorer, node).join("\n"));
    const left = Math.min(event.clientX + 14, window.innerWidth - tooltip.offsetWidth - 20);
    tooltip.style.cssText = `left:${Math.max(0, left)}px;top:${event.clientY + 18}px`;
  });
}

/**
 * The keys that the models read of the selected node or edge, and its place.
 * @param {Explorer} explorer
 * @returns {{fields: Field[], place: number}}
 */
export function selection({ sheet: { selected, selectedEdge }, scene: { shape } }) {
  if (selectedEdge !== undefined) return { fields: shape.edges.fields, place: selectedEdge };
  return { fields: selected === undefined ? [] : shape.nodes.fields, place: selected ?? -1 };
}

/** @param {Explorer} explorer */
function renderButtons({ sheet, scene }) {
  const { selected, selectedEdge, connecting, isMolecule } = sheet;
  const isJoined =
    connecting === undefined || edgesAmong(scene.shape, [[connecting, selected ?? -1]]).length > 0;
  const usable = {
    connect: selected !== undefined,
    delete: (selected ?? selectedEdge) !== undefined && isJoined,
    undo: sheet.past.length > 0,
    redo: sheet.future.length > 0,
  };
  // Unlike `disabled`, this leaves the focus on a button that has just been used up.
  for (const [id, can] of Object.entries(usable)) {
    setAttribute(find(`#${id}`, HTMLElement), "aria-disabled", String(!can));
  }
  for (const id of ["add", "connect", "delete", "tidy"])
    find(`#${id}`, HTMLElement).hidden = isMolecule;
  setAttribute(find("#connect", HTMLElement), "aria-pressed", String(connecting !== undefined));
}

/** @param {Explorer} explorer */
function renderFields(explorer) {
  const { fields, place } = selection(explorer);
  const names =
    explorer.sheet.selectedEdge === undefined ? explorer.shelf.labels : explorer.shelf.bonds;
  select("#fields")
    .selectAll("label")
    .data(fields, (field) =>
      JSON.stringify([/** @type {Field} */ (field).key, "labels" in /** @type {Field} */ (field)]),
    )
    .join((enter) => {
      const label = enter.append("label").text(({ key }) => key);
      label.append(({ labels }) => document.createElement(labels ? "select" : "input"));
      label.select("input").attr("autocomplete", "off").attr("spellcheck", "false");
      return label;
    })
    .each(function ({ labels, values }) {
      const [control] = /** @type {Element} */ (this).children;
      const value = values[place] ?? "";
      if (control instanceof HTMLSelectElement && labels) {
        const options = labels.map((label) => alias(names, label) ?? label);
        setMenu(control, [{ options }], labels.indexOf(value));
      } else if (control instanceof HTMLInputElement) {
        control.value = value
          .replace(/^\[|\]$/g, "")
          .trim()
          .replace(/[\s,]+/g, " ");
        control.size = Math.max(4, Math.min(24, control.value.length));
      }
    });
}

/**
 * @param {Explorer} explorer
 * @returns {string}
 */
function status(explorer) {
  const { sheet, scene } = explorer;
  const { selected, selectedEdge, connecting } = sheet;
  const { ids, ends } = scene.shape;
  if (connecting !== undefined) {
    const isOther = selected !== undefined && selected !== connecting;
    const choice = isOther ? `; Enter takes node ${ids[selected]}` : "";
    return `Choose a node to join to node ${ids[connecting]}, or to part from it${choice}`;
  }
  if (selectedEdge !== undefined) return `Edge ${edgeName(scene.shape, ends[selectedEdge])}`;
  if (selected !== undefined) return describe(explorer, selected).join("; ");
  return sheet.isMolecule
    ? `${counted(ids.length, "atom")}, ${counted(ends.length, "bond")}. Change the string to edit it.`
    : `${counted(ids.length, "node")}, ${counted(ends.length, "edge")}. Select one to edit it.`;
}

/**
 * @param {Explorer} explorer
 * @param {number} node
 * @returns {string[]} What the node is, then what each model makes of it, and made before the edit.
 */
function describe(explorer, node) {
  const { scene, sheet, outcomes, earlier } = explorer;
  const { ids, degrees, masks } = scene.shape;
  const marks = Object.keys(masks).filter((name) => name !== "degree" && masks[name][node]);
  const facts = [
    `${sheet.isMolecule ? "Atom" : "Node"} ${ids[node]}`,
    scene.label(node),
    `degree ${degrees[node]}`,
    ...marks,
  ];
  // A new string numbers its atoms anew.
  const wasAt =
    sheet.before && !sheet.isMolecule ? explorer.shapeOf(sheet.before).ids.indexOf(ids[node]) : -1;
  const values = outcomes.flatMap((outcome, side) => {
    const [now, old] = [unlessFailed(outcome), earlier[side]];
    if (!now) return [];
    const value = (/** @type {typeof now} */ reading, /** @type {number} */ place) =>
      reading.byNode
        ? predicted(reading, reading.byNode[place])
        : signed(reading.shares[place], now.peak / 10);
    const isAlike = now.byNode || (old && explainAlike(old, now));
    const was = old && isAlike && wasAt >= 0 ? ` (was ${value(old, wasAt)})` : "";
    return [`${now.entry.name}: ${value(now, node)}${was}`];
  });
  return [facts.filter(Boolean).join(", "), ...values];
}
