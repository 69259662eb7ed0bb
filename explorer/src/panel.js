// One model's picture, verdict and figures.

import { max, sum } from "d3-array";
import { select } from "d3-selection";
import { counted, find, setAttribute, setText } from "./dom.js";
import { caption, classTitle, fraction, patternTitle, verdict } from "./reading.js";
import { drawLegend, fill, signed } from "./scale.js";
import { MOST_DRAWN } from "./sheet.js";
import { View } from "./view.js";

/** @typedef {import("./reading.js").Reading} Reading */

/**
 * A name, a bar and a number.
 * @typedef {object} Row
 * @property {string} name
 * @property {string} value
 * @property {number} from Where the bar starts, from 0 to 1.
 * @property {number} to
 * @property {string} [colour]
 * @property {boolean} [best]
 * @property {string} [key] The node that it stands for.
 */

/** A longer ranking shows only this many nodes at each end. */
const ENDS = 20;

export class Panel {
  /**
   * @param {string} name
   * @param {import("./view.js").Listener} listener
   */
  constructor(name, listener) {
    const template = find("#panel", HTMLTemplateElement).content;
    this.element = find(".panel", HTMLElement, document.importNode(template, true));
    this.element.setAttribute("aria-label", name);
    this.menu = find(".model", HTMLSelectElement, this.element);
    this.menu.setAttribute("aria-label", name);
    this.view = new View(find(".graph", SVGSVGElement, this.element), listener);
    find("#panels", HTMLElement).append(this.element);

    const ranking = this.#part(".ranking");
    const keyOf = (/** @type {Event} */ { target }) =>
      /** @type {Element} */ (target).closest("button")?.dataset.id;
    ranking.addEventListener("click", (event) => {
      const key = keyOf(event);
      if (key !== undefined) listener.node(key, event.shiftKey);
    });
    ranking.addEventListener("pointerover", (event) => listener.hover(keyOf(event)));
    ranking.addEventListener("pointerleave", () => listener.hover());
    // The list is one stop for the Tab key, and the arrows move within it.
    ranking.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      const buttons = [...ranking.querySelectorAll("button")];
      buttons[buttons.findIndex((button) => button === event.target) + step]?.focus();
      event.preventDefault();
    });
  }

  /**
   * @param {import("./drawing.js").Scene} scene
   * @param {Reading | Error} outcome
   */
  show(scene, outcome) {
    const { graph, drawn } = scene.sheet;
    const reading = outcome instanceof Error ? undefined : outcome;
    const size = `${counted(graph.nodes.length, "node")} and ${counted(graph.edges.length, "edge")}`;
    this.view.show(scene, reading);
    setAttribute(this.view.element, "aria-label", `Graph of ${size}`);
    let failure = "";
    if (outcome instanceof Error) failure = `This model cannot read the graph: ${outcome.message}.`;
    else if (!drawn) {
      const limit = `${counted(MOST_DRAWN.nodes, "node")} and ${counted(MOST_DRAWN.edges, "edge")}`;
      failure = `This graph has ${size}, and the page draws up to ${limit}. The figures are for all of it.`;
    }
    this.#say(".failure", failure);
    this.#say(".verdict", reading ? verdict(reading, graph.truth) : "");
    this.#part(".figures").hidden = !reading;
    const legend = select(this.element).select(".legend");
    legend.style("visibility", reading ? "" : "hidden");
    if (!reading) return;
    drawLegend(legend, reading.peak, caption(reading));
    this.#showFigures(reading);
    this.#showRanking(scene, reading);
  }

  /** @param {Reading} reading */
  #showFigures({ entry, result, plausibility }) {
    const probabilities = result.probabilities.map((probability, index) => ({
      name: classTitle(entry, entry.model.classes[index]),
      value: `${(100 * probability).toFixed(1)}%`,
      from: 0,
      to: probability,
      best: index === result.class,
    }));
    showRows(this.#part(".probabilities"), "div", probabilities);
    const highest = max(plausibility.values(), (area) => area);
    const patterns = [...plausibility].map(([pattern, area]) => ({
      name: patternTitle(pattern),
      value: area?.toFixed(2) ?? "n/a",
      from: 0,
      to: area ?? 0,
      best: area !== undefined && area > 0.5 && area === highest,
    }));
    showRows(this.#part(".plausibilities"), "div", patterns);
    let caution = "";
    if (result.saturated) caution = "This integer model clipped a value, so it is less exact here.";
    if (!result.converged) caution = "This GESN reached no fixed point on this graph.";
    if (result.outOfRange.length > 0) {
      const names = result.outOfRange.map(
        ({ column }) => column ?? "a node whose values are all equal",
      );
      const [first, ...others] = new Set(names);
      const more = others.length > 0 ? ` and ${others.length} more` : "";
      caution = `Outside the trained range: ${first}${more}. Trust this result less.`;
    }
    this.#say(".caution", caution);
  }

  /**
   * @param {import("./drawing.js").Scene} scene
   * @param {Reading} reading
   */
  #showRanking({ sheet, label }, reading) {
    const { order, cam, peak, explained, result } = reading;
    const parts = [sum(cam), result.offset[explained], result.logits[explained]];
    const [total, offset, logit] = parts.map((part) => signed(part, max(parts, Math.abs) ?? 0));
    setText(this.#part(".sum"), `logit ${logit}`);
    const rest = result.exact ? "of bias" : "of offset; CAM is the linearisation of a deep head";
    this.#part(".sum").title = `${total} from the nodes and ${offset} ${rest}`;
    const shown =
      order.length > 2 * ENDS ? [...order.slice(0, ENDS), ...order.slice(-ENDS)] : order;
    /** @type {Row[]} */
    const rows = shown.map((place) => {
      const node = sheet.graph.nodes[place];
      const share = fraction(reading, place);
      return {
        key: node.key,
        name: node.label === undefined ? `node ${node.key}` : `${node.key} · ${label(node)}`,
        value: signed(cam[place], peak),
        from: 0.5 + Math.min(0, share) / 2,
        to: 0.5 + Math.max(0, share) / 2,
        colour: fill(share),
      };
    });
    if (shown.length < order.length) {
      const name = `${(order.length - shown.length).toLocaleString("en")} more`;
      rows.splice(ENDS, 0, { name, value: "…", from: 0, to: 0 });
    }
    showRows(this.#part(".ranking"), "li", rows).forEach((button, index) => {
      const { key } = rows[index];
      if (key === undefined) delete button.dataset.id;
      else setAttribute(button, "data-id", key);
      setAttribute(button, "aria-current", String(key !== undefined && key === sheet.selected));
      setAttribute(button, "tabindex", index === 0 ? "0" : "-1");
    });
  }

  /**
   * @param {string} selector
   * @returns {HTMLElement}
   */
  #part(selector) {
    return find(selector, HTMLElement, this.element);
  }

  /**
   * @param {string} selector
   * @param {string} text Without any, the element is hidden.
   */
  #say(selector, text) {
    setText(this.#part(selector), text);
    this.#part(selector).hidden = text === "";
  }
}

/**
 * @param {HTMLElement} parent
 * @param {"div" | "li"} tag Items of a list hold a button.
 * @param {Row[]} rows
 * @returns {HTMLElement[]}
 */
function showRows(parent, tag, rows) {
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
