// A panel's list of nodes by their shares, which follows the selection.

import { setAttribute } from "./dom.js";
import { fraction } from "./reading.js";
import { showRows } from "./rows.js";
import { shade, signed } from "./scale.js";

/** A longer ranking shows only this many nodes at each end, and the selected one. */
const ENDS = 20;

export class Ranking {
  /** @type {(number | undefined)[]} The node of each row. */
  #nodes = [];
  /** Where the selected node's row was last. */
  #shown = "";
  /** @type {import("./sheet.js").Sheet | undefined} */
  #sheet;

  /**
   * @param {HTMLElement} element
   * @param {import("./view.js").Listener} listener
   */
  constructor(element, listener) {
    this.element = element;
    const buttons = () => [...element.querySelectorAll("button")];
    const rowOf = (/** @type {Event} */ { target }) =>
      buttons().findIndex((button) => button.contains(/** @type {Node} */ (target)));
    element.addEventListener("click", (event) => {
      const node = this.#nodes[rowOf(event)];
      // Safari gives a button no focus, and the keys that edit need it.
      buttons()[rowOf(event)]?.focus();
      if (node !== undefined) listener.node(node, event.shiftKey);
    });
    element.addEventListener("pointerover", (event) => listener.hover(this.#nodes[rowOf(event)]));
    element.addEventListener("pointerleave", () => listener.hover());
    // The list is one stop for the Tab key, and the arrows move within it.
    element.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      buttons()[rowOf(event) + step]?.focus();
      event.preventDefault();
    });
  }

  /**
   * @param {import("./scene.js").Scene} scene
   * @param {import("./reading.js").Reading} [reading]
   */
  show({ sheet, shape, label, palette }, reading) {
    const order = reading?.order ?? [];
    /** @type {import("./rows.js").Row[]} */
    const rows = [];
    this.#nodes = [];
    let skipped = 0;
    order.forEach((node, rank) => {
      if (!reading || (rank >= ENDS && rank < order.length - ENDS && node !== sheet.selected)) {
        skipped++;
        return;
      }
      if (skipped > 0) {
        rows.push({ name: `${skipped.toLocaleString("en")} more`, value: "…", from: 0, to: 0 });
        this.#nodes.push(undefined);
        skipped = 0;
      }
      const [share, id, name] = [fraction(reading, node), shape.ids[node], label(node)];
      this.#nodes.push(node);
      rows.push({
        name: name === undefined ? `node ${id}` : `${id} · ${name}`,
        value: signed(reading.shares[node], reading.peak),
        from: 0.5 + Math.min(0, share) / 2,
        to: 0.5 + Math.max(0, share) / 2,
        colour: shade(palette, share).fill,
      });
    });

    const hadFocus = this.element.contains(document.activeElement);
    const buttons = showRows(this.element, "li", rows);
    const current = sheet.selected === undefined ? -1 : this.#nodes.indexOf(sheet.selected);
    buttons.forEach((button, row) => {
      setAttribute(button, "aria-current", String(row === current));
      setAttribute(button, "tabindex", row === Math.max(0, current) ? "0" : "-1");
    });
    // The row that had the focus may be gone, and the keys would go dead.
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.focus();
    if (sheet !== this.#sheet) [this.#sheet, this.#shown, this.element.scrollTop] = [sheet, "", 0];
    const shown = `${sheet.selected} ${current}`;
    if (current >= 0 && shown !== this.#shown) this.#reveal(buttons[current]);
    this.#shown = shown;
  }

  /**
   * Scrolls the list alone, where `scrollIntoView` would also move the page.
   * @param {HTMLElement} row
   */
  #reveal(row) {
    const [list, item] = [this.element, row].map((element) => element.getBoundingClientRect());
    this.element.scrollTop +=
      Math.min(0, item.top - list.top) + Math.max(0, item.bottom - list.bottom);
  }
}
