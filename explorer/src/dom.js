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
 * @param {HTMLElement} element
 * @param {string} text Without any, the element is hidden.
 */
export function say(element, text) {
  setText(element, text);
  element.hidden = text === "";
}

/** @param {string} text Without any, the notice goes away. */
export function notify(text) {
  find("#problem", HTMLElement).hidden = text === "";
  setText(find("#problem p", HTMLElement), text);
}

/**
 * @param {string} selector
 * @param {string} type
 * @param {(element: any) => unknown} action What it throws is shown to the user.
 */
export function on(selector, type, action) {
  for (const element of document.querySelectorAll(selector)) {
    element.addEventListener(type, async ({ target }) => {
      try {
        await action(target);
      } catch (error) {
        notify(/** @type {Error} */ (error).message);
      }
    });
  }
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

/**
 * @param {string} text
 * @param {number} most Letters.
 * @returns {string}
 */
export function short(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}
