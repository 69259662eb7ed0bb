// Finding and filling the page's elements. Users' text only ever becomes text nodes.

import { select } from "d3-selection";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [parent]
 * @returns {T}
 */
export function find(selector, type, parent = document) {
  const element = parent.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

/**
 * Writing what is already there would still cost a repaint, or be read out again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/**
 * Fills a menu, under headings where groups have names, and picks an option by its place.
 * @param {HTMLSelectElement} menu
 * @param {{name?: string, options: string[]}[]} groups
 * @param {number} chosen
 */
export function setMenu(menu, groups, chosen) {
  const signature = JSON.stringify(groups);
  if (select(menu).datum() !== signature) {
    select(menu).datum(signature);
    menu.replaceChildren();
    for (const { name, options } of groups) {
      const parent = name ? menu.appendChild(document.createElement("optgroup")) : menu;
      if (name) parent.setAttribute("label", name);
      options.forEach((option) => parent.append(new Option(option)));
    }
  }
  if (menu.selectedIndex !== chosen) menu.selectedIndex = chosen;
}

/**
 * "1 node", "2 nodes".
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
