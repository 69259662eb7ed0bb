// Lists of a name, a bar and a number.

import { select } from "d3-selection";
import { setAttribute, setText } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} value
 * @property {number} from Where the bar starts, from 0 to 1.
 * @property {number} to
 * @property {string} [colour]
 * @property {boolean} [best]
 */

/**
 * @param {HTMLElement} parent
 * @param {"div" | "li"} tag Items of a list hold a button.
 * @param {Row[]} rows
 * @returns {HTMLElement[]}
 */
export function showRows(parent, tag, rows) {
  const items = select(parent).selectAll(tag).data(rows);
  const added = items.enter().append(tag);
  /** @type {import("d3-selection").Selection<any, Row, HTMLElement, unknown>} */
  const row = tag === "li" ? added.append("button") : added;
  row.attr("class", "row");
  row.append("span").attr("class", "name");
  row.append("span").attr("class", "track").append("span").attr("class", "fill");
  row.append("span").attr("class", "value");
  items.exit().remove();
  const elements = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(".row")]);
  rows.forEach(({ name, value, from, to, colour, best }, index) => {
    const [title, track, number] = elements[index].children;
    elements[index].classList.toggle("best", best === true);
    setText(title, name);
    setAttribute(title, "title", name);
    setText(number, value);
    const place = `margin-left:${(100 * from).toFixed()}%;width:${(100 * (to - from)).toFixed()}%`;
    setAttribute(track.children[0], "style", colour ? `${place};background:${colour}` : place);
  });
  return elements;
}
