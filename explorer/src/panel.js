// One model's picture, verdict and figures.

import { max, range } from "d3-array";
import { select } from "d3-selection";
import { colouring, drawLegend } from "./colouring.js";
import { Search } from "./counterfactual.js";
import { counted, find, say, setAttribute, setText } from "./dom.js";
import { Ranking } from "./ranking.js";
import { followed, unlessFailed } from "./reading.js";
import { showRows } from "./rows.js";
import { classPaint, plain } from "./scale.js";
import { MOST_DRAWN } from "./scene.js";
import { counterfactual, patternTitle, percent, sum, title, verdict } from "./sentences.js";
import { View } from "./view.js";

/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {import("./scene.js").Scene} Scene */

/**
 * @typedef {object} Host
 * @property {WebAssembly.Module} module The engine's.
 * @property {() => void} render
 * @property {(ends: [number, number][]) => void} remove Takes the edges between these nodes away.
 */

/** Of more outputs, only the highest are listed. */
const MOST_OUTPUTS = 12;

export class Panel {
  /** @type {Reading | undefined} */
  #reading;
  /** @type {Search | undefined} For a counterfactual of that reading. */
  #search;

  /**
   * @param {string} name
   * @param {import("./view.js").Listener} listener
   * @param {Host} host
   */
  constructor(name, listener, host) {
    const template = find("#panel", HTMLTemplateElement).content;
    this.element = find(".panel", HTMLElement, document.importNode(template, true));
    this.element.setAttribute("aria-label", name);
    this.menu = find(".model", HTMLSelectElement, this.element);
    this.menu.setAttribute("aria-label", name);
    this.view = new View(find(".graph", SVGSVGElement, this.element), listener);
    this.ranking = new Ranking(this.#part(".ranking"), listener);
    this.threshold = find(".threshold input", HTMLInputElement, this.element);
    find("#panels", HTMLElement).append(this.element);

    this.#part(".flip").addEventListener("submit", (event) => {
      event.preventDefault();
      const [reading, isRunning] = [this.#reading, this.#search && !this.#search.outcome];
      const threshold = this.threshold.disabled ? undefined : this.threshold.valueAsNumber;
      this.#search?.stop();
      this.#search =
        reading && !isRunning
          ? new Search(host.module, reading, threshold, host.render)
          : undefined;
      host.render();
    });
    this.#part(".apply").addEventListener("click", () => {
      host.remove(this.removed);
      this.view.element.focus({ preventScroll: true });
    });
  }

  /** @returns {[number, number][]} The ends of the edges that are crossed out. */
  get removed() {
    return this.#search?.removed ?? [];
  }

  /**
   * @param {Scene} scene
   * @param {Reading | Error} outcome
   * @param {{text: string, flipped: boolean}} [change] What the last edit did.
   */
  show(scene, outcome, change) {
    const { shape, sheet, drawn, palette } = scene;
    const reading = unlessFailed(outcome);
    if (this.#search && this.#search.answer !== reading?.answer) {
      this.#search.stop();
      this.#search = undefined;
    }
    const colours = colouring(palette, shape, reading);
    this.view.show(scene, colours.paint, this.removed);
    const legend = select(this.element).select(".legend");
    legend.attr("height", Math.max(65, drawLegend(legend, colours, scene)));

    const size = `${counted(shape.ids.length, "node")} and ${counted(shape.ends.length, "edge")}`;
    setAttribute(this.view.element, "aria-label", `Graph of ${size}`);
    let failure = "";
    if (outcome instanceof Error) failure = `This model cannot read the graph: ${outcome.message}.`;
    else if (!drawn) {
      const limit = `${counted(MOST_DRAWN.nodes, "node")} and ${counted(MOST_DRAWN.edges, "edge")}`;
      failure = `This graph has ${size}, and the page draws up to ${limit}. The figures are for all of it.`;
    }
    say(this.#part(".failure"), failure);
    setText(
      this.#part(".verdict"),
      reading ? verdict(reading, shape, sheet.truth) : "No prediction",
    );
    setText(
      this.#part(".sum"),
      reading ? sum(reading) : "Open a graph that it reads, or choose another model.",
    );
    say(this.#part(".change"), change?.text ?? "");
    this.element.classList.toggle("flipped", change?.flipped === true);
    const doubts = reading?.answer.doubts.join("; ");
    say(this.#part(".caution"), doubts ? `Trust this result less: ${doubts}.` : "");

    this.#showFlip(scene, reading);
    this.#showFigures(reading);
    setText(this.#part(".method"), reading?.byNode ? "by occlusion" : "by CAM");
    this.ranking.show(scene, reading);
    this.#reading = reading;
  }

  /**
   * @param {Scene} scene
   * @param {Reading} [reading]
   */
  #showFlip({ shape, sheet }, reading) {
    const search = this.#search;
    this.#part(".flip").hidden = !reading?.prediction;
    if (!reading?.prediction) return;
    this.threshold.disabled = this.#part(".threshold").hidden =
      reading.entry.model.task !== "regress";
    if (reading.answer !== this.#reading?.answer) {
      this.threshold.value = String(+reading.prediction.logits[reading.explained].toPrecision(1));
    }
    const goal = this.threshold.disabled ? "flips it" : "crosses";
    const isRunning = search && !search.outcome;
    setText(this.#part(".seek"), isRunning ? "Stop" : `Smallest change that ${goal}`);
    setText(this.#part(".found"), search ? counterfactual(reading, shape, search.outcome) : "");
    this.#part(".apply").hidden = this.removed.length === 0 || sheet.isMolecule;
  }

  /** @param {Reading} [reading] */
  #showFigures(reading) {
    const { logits = [], probabilities, class: chosen } = reading?.prediction ?? {};
    const outputs = range(logits.length);
    if (probabilities && outputs.length > MOST_OUTPUTS)
      outputs.sort((a, b) => logits[b] - logits[a]);
    const peak = max(logits, Math.abs) || 1;
    const rows = (reading ? outputs.slice(0, MOST_OUTPUTS) : []).map((output) => ({
      name: reading ? title(reading.entry, output) : "",
      value: probabilities ? percent(probabilities[output]) : plain(logits[output]),
      from: probabilities ? 0 : 0.5 + Math.min(0, logits[output]) / peak / 2,
      to: probabilities?.[output] ?? 0.5 + Math.max(0, logits[output]) / peak / 2,
      best: output === (chosen ?? reading?.explained),
      colour: reading?.byNode && chosen !== undefined ? classPaint(output).fill : undefined,
    }));
    setText(
      this.#part(".outputs h2"),
      reading?.entry.model.task === "regress" ? "Value" : "Probability",
    );
    this.#part(".outputs").hidden = this.#part(".shares").hidden = rows.length === 0;
    showRows(this.#part(".probabilities"), "div", rows);

    const best = reading && followed(reading);
    const areas = [...(reading?.plausibility ?? [])].sort(
      ([a], [b]) => +(a === "degree") - +(b === "degree"),
    );
    const patterns = areas.map(([pattern, area]) => ({
      name: patternTitle(pattern),
      value: area?.toFixed(2) ?? "n/a",
      from: 0,
      to: area ?? 0,
      best: pattern === best,
    }));
    this.#part(".patterns").hidden = patterns.length === 0;
    showRows(this.#part(".plausibilities"), "div", patterns);
  }

  /**
   * @param {string} selector
   * @returns {HTMLElement}
   */
  #part(selector) {
    return find(selector, HTMLElement, this.element);
  }
}
