// What the page shows, and bringing the page into line with it.

import { group } from "d3-array";
import { select } from "d3-selection";
import { counted, find, setAttribute, setMenu, setText } from "./dom.js";
import { degrees, masks } from "./graph.js";
import { Panel } from "./panel.js";
import { classTitle, patternTitle, read } from "./reading.js";
import { signed } from "./scale.js";

/** @typedef {import("./library.js").Entry} Entry */
/** @typedef {import("./library.js").Shelf} Shelf */
/** @typedef {import("./sheet.js").Sheet} Sheet */
/** @typedef {import("./reading.js").Reading} Reading */

const INTRO =
  "Each node is coloured by its share of the model's score: red speaks for the explained class, " +
  "and blue against. Edit the graph, and the explanation follows.";

export class Explorer {
  /** @type {string | undefined} The explained class, unless it is each model's prediction. */
  className;
  /** @type {string | undefined} The pattern whose nodes are ringed. */
  overlay = "motif";
  /** @type {(Reading | Error)[]} */
  outcomes = [];

  /**
   * @param {Entry[]} entries
   * @param {Shelf[]} shelves
   */
  constructor(entries, shelves) {
    this.entries = entries;
    this.shelves = shelves;
    this.sheet = shelves[0].sheets[0];
    this.shown = this.#defaults();
    /** @type {import("./view.js").Listener} */
    const listener = {
      node: (key, join) =>
        this.edit((sheet) => {
          const source = sheet.connecting ?? (join ? sheet.selected : undefined);
          if (source === undefined) sheet.select(key);
          else sheet.toggleEdge(source, key);
        }),
      edge: (edge) => this.edit((sheet) => sheet.select(undefined, edge)),
      add: (place) => this.addNode(place),
      move: (key, place) => {
        this.sheet.positions.set(key, place);
        this.render();
      },
      hover: (key, event) => this.#hover(key, event),
      zoom: (transform) => this.panels.forEach((panel) => panel.view.follow(transform)),
    };
    /** @type {Panel[]} */
    this.panels = ["First model", "Second model"].map((name) => new Panel(name, listener));
  }

  /** @returns {Shelf} */
  get shelf() {
    return this.shelves.find((shelf) => shelf.sheets.includes(this.sheet)) ?? this.shelves[0];
  }

  /** @returns {Sheet[]} In the order of their menu. */
  get sheets() {
    return this.shelves.flatMap((shelf) => shelf.sheets);
  }

  /** @returns {Map<Shelf | undefined, Entry[]>} In the order of their menu. */
  get models() {
    return group(this.entries, (entry) => entry.shelf);
  }

  /** @returns {Reading[]} */
  get readings() {
    return this.outcomes.flatMap((outcome) => (outcome instanceof Error ? [] : [outcome]));
  }

  /** @returns {string[]} The labels that a node can be given. */
  get labels() {
    return [...new Set(this.shown.flatMap((entry) => entry.model.labels))];
  }

  /** @returns {string[]} */
  get classes() {
    return [...new Set(this.shown.flatMap((entry) => entry.model.classes))];
  }

  /** @returns {number} The attributes that a node needs. */
  get attributes() {
    return Math.max(...this.shown.map((entry) => entry.model.attributes));
  }

  /** @returns {import("./drawing.js").Scene} */
  get scene() {
    const { labels } = this.shelf;
    return {
      sheet: this.sheet,
      mask: this.overlay === undefined ? undefined : masks(this.sheet.graph).get(this.overlay),
      label: ({ label }) => label && (labels.get(label) ?? label),
    };
  }

  /**
   * Shows a graph. Example models give way to ones that suit it.
   * @param {Sheet} sheet
   */
  showSheet(sheet) {
    this.sheet = sheet;
    const fitting = this.shown.filter((entry) => this.#suits(entry));
    if (fitting.length > 0) this.shown = fitting;
    else if (this.#defaults().length > 0) this.shown = this.#defaults();
    this.refresh();
  }

  /**
   * Shows one or two models. An example graph gives way to one that suits `newcomer`.
   * @param {Entry[]} shown
   * @param {Entry} [newcomer]
   */
  showModels(shown, newcomer) {
    this.shown = shown;
    if (newcomer && this.shelf.example && !this.#reads(newcomer, this.shelf)) {
      const shelf = this.shelves.find((other) => this.#reads(newcomer, other));
      this.sheet = shelf?.sheets[0] ?? this.sheet;
      this.shown = shown.filter((entry) => entry === newcomer || this.#suits(entry));
    }
    this.refresh();
  }

  /** @param {boolean} wanted */
  compare(wanted) {
    const [first] = this.shown;
    const other = this.entries.find((entry) => entry !== first && entry.shelf === first.shelf);
    this.showModels(wanted ? [first, other ?? first] : [first]);
  }

  /** @param {import("./layout.js").Point} [place] */
  addNode(place) {
    const x = this.attributes > 0 ? new Array(this.attributes).fill(0) : undefined;
    this.edit((sheet) => sheet.addNode({ label: this.labels[0], x }, place));
  }

  /** @param {(sheet: Sheet) => void} change */
  edit(change) {
    change(this.sheet);
    this.#hover();
    this.render();
    const { selected, drawn } = this.sheet;
    if (drawn && selected !== undefined) this.panels[0].view.reveal(this.sheet.at(selected));
  }

  /** Renders after a change of graph or models, which may also change the pictures' size. */
  refresh() {
    if (!this.classes.some((name) => name === this.className)) this.className = undefined;
    this.#hover();
    this.render();
    this.fit();
  }

  fit() {
    this.panels[0].view.fit(this.sheet);
  }

  render() {
    const { sheet, shown, scene } = this;
    const patterns = masks(sheet.graph);
    this.outcomes = shown.map((entry) => read(entry, sheet.graph, patterns, this.className));
    const groups = [...this.models].map(([shelf, entries]) => ({
      name: shelf?.name ?? "Your models",
      options: entries.map((entry) => entry.name),
    }));
    const listed = [...this.models.values()].flat();
    this.panels.forEach((panel, side) => {
      panel.element.hidden = side >= shown.length;
      if (panel.element.hidden) return;
      setMenu(panel.menu, groups, listed.indexOf(shown[side]));
      panel.show(scene, this.outcomes[side]);
    });
    find("#panels", HTMLElement).classList.toggle("two", shown.length === 2);
    find("#panels", HTMLElement).classList.toggle("connecting", sheet.connecting !== undefined);
    this.#renderChoices([...patterns.keys()]);
    this.#renderTools();
  }

  /** @param {string[]} patterns */
  #renderChoices(patterns) {
    const { shelf, shown, classes } = this;
    const defaults = this.#defaults();
    const usual = defaults.length === shown.length && defaults.every((e, i) => e === shown[i]);
    setText(find("#intro", HTMLElement), (usual && shelf.intro) || INTRO);
    find("#compare", HTMLInputElement).checked = shown.length === 2;

    const shelves = this.shelves.map(({ name, sheets }) => ({
      name,
      options: sheets.map((sheet) => sheet.name + (sheet.past.length > 0 ? " (edited)" : "")),
    }));
    setMenu(find("#graph", HTMLSelectElement), shelves, this.sheets.indexOf(this.sheet));
    const options = ["the prediction", ...classes.map((c) => `class ${classTitle(shown[0], c)}`)];
    const chosen = 1 + classes.findIndex((name) => name === this.className);
    setMenu(find("#class", HTMLSelectElement), [{ options }], chosen);

    const ringed = patterns.find((pattern) => pattern === this.overlay);
    select("#overlay")
      .selectAll("label")
      .data([undefined, ...patterns], (pattern) => JSON.stringify([pattern]))
      .join((enter) => {
        const label = enter.append("label").text((name) => patternTitle(name ?? "None"));
        label.append("input").attr("type", "radio").attr("name", "overlay");
        return label;
      })
      .select("input")
      .property("checked", (pattern) => pattern === ringed)
      .on("change", (_, pattern) => {
        this.overlay = pattern;
        this.render();
      });
  }

  #renderTools() {
    const { sheet, labels } = this;
    const { node, selectedEdge: edge, graph } = sheet;
    const usable = {
      connect: node,
      delete: node ?? edge,
      undo: sheet.past.length > 0,
      redo: sheet.future.length > 0,
    };
    // Unlike `disabled`, this leaves the focus on a button that has just been used up.
    for (const [id, can] of Object.entries(usable)) {
      setAttribute(find(`#${id}`, HTMLElement), "aria-disabled", String(!can));
    }
    const connecting = sheet.connecting !== undefined;
    setAttribute(find("#connect", HTMLElement), "aria-pressed", String(connecting));

    find("#label-field", HTMLElement).hidden = labels.length === 0;
    const menu = find("#label", HTMLSelectElement);
    const options = labels.map((label) => this.shelf.labels.get(label) ?? label);
    setMenu(
      menu,
      [{ options }],
      labels.findIndex((label) => label === node?.label),
    );
    find("#attributes-field", HTMLElement).hidden = this.attributes === 0;
    const field = find("#attributes", HTMLInputElement);
    field.value = [node?.x ?? []].flat().join(" ");
    menu.disabled = field.disabled = !node;

    const size = `${counted(graph.nodes.length, "node")}, ${counted(graph.edges.length, "edge")}`;
    let status = `${size}. Select a node or an edge to edit it; double-click to add a node.`;
    if (edge) status = `Edge from ${edge.source} to ${edge.target}`;
    if (node) status = this.#describe(node.key).join("; ");
    if (connecting) {
      const choice = node && node.key !== sheet.connecting ? `; Enter takes node ${node.key}` : "";
      status = `Choose a node to join to node ${sheet.connecting}, or to part from it${choice}`;
    }
    setText(find("#status", HTMLElement), status);
  }

  /**
   * @param {string} key
   * @returns {string[]} What the node is, then its CAM in each model.
   */
  #describe(key) {
    const { graph } = this.sheet;
    const place = graph.nodes.findIndex((node) => node.key === key);
    const node = graph.nodes[place];
    const label = this.scene.label(node);
    const facts = [`Node ${key}`, label, `degree ${degrees(graph)[place]}`, ...node.marks];
    const values = this.readings.map(
      (r) => `${r.entry.name}: ${signed(r.cam[place], r.peak / 10)}`,
    );
    return [facts.filter(Boolean).join(", "), ...values];
  }

  /**
   * @param {string} [key]
   * @param {MouseEvent} [event] Where to show the node's values.
   */
  #hover(key, event) {
    this.panels.forEach((panel) => panel.view.highlight(key));
    const tooltip = find("#tooltip", HTMLElement);
    tooltip.hidden = key === undefined || !event;
    if (key === undefined || !event) return;
    setText(tooltip, this.#describe(key).join("\n"));
    const left = Math.min(event.clientX + 14, window.innerWidth - tooltip.offsetWidth - 20);
    tooltip.style.cssText = `left:${Math.max(0, left)}px;top:${event.clientY + 18}px`;
  }

  /** @returns {Entry[]} The first two models that go with the graph. */
  #defaults() {
    const { shelf } = this;
    const own = this.entries.filter((entry) => entry.shelf === (shelf.example ? shelf : undefined));
    return own.slice(0, 2);
  }

  /**
   * @param {Entry} entry
   * @returns {boolean} False for an example model with a graph that it is not for.
   */
  #suits(entry) {
    return !entry.shelf || this.#reads(entry, this.shelf);
  }

  /**
   * @param {Entry} entry
   * @param {Shelf} shelf
   * @returns {boolean}
   */
  #reads(entry, shelf) {
    if (entry.shelf && shelf.example) return entry.shelf === shelf;
    return !(read(entry, shelf.sheets[0].graph, new Map()) instanceof Error);
  }
}
