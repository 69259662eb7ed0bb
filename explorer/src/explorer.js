// What the page shows, and bringing the panels into line with it.

import { find } from "./dom.js";
import { Editor } from "./editor.js";
import { choiceFor, dropMisfits, partnerOf, shelfFor, shownBy } from "./pairing.js";
import { Panel } from "./panel.js";
import { read, unlessFailed } from "./reading.js";
import { sceneOf } from "./scene.js";
import { change } from "./sentences.js";

/** @typedef {import("./library.js").Entry} Entry */
/** @typedef {import("./library.js").Shelf} Shelf */
/** @typedef {import("./sheet.js").Sheet} Sheet */
/** @typedef {import("./sheet.js").State} State */
/** @typedef {import("./reading.js").Reading} Reading */

/** It sends "render" when it has changed, and "hover" with a node and the pointer's event. */
export class Explorer extends EventTarget {
  /** @type {string | undefined} The explained class, unless it is each model's prediction. */
  className;
  /** @type {string | null | undefined} The pattern to ring, or null for none. */
  overlay;
  /** @type {string | undefined} Why the SMILES string that is being typed is not the one shown. */
  typo;
  /** @type {(Reading | Error)[]} Of each model that is shown. */
  outcomes = [];
  /** @type {(Reading | undefined)[]} The same before the last edit. */
  earlier = [];

  /** @param {import("./library.js").Library} library */
  constructor(library) {
    super();
    this.library = library;
    this.sheet = library.sheets[0];
    /** @type {import("./view.js").Listener} */
    const listener = {
      node: (node, join) => {
        const { connecting, selected, isMolecule } = this.sheet;
        const from = connecting ?? (join && !isMolecule ? selected : undefined);
        if (from === undefined) this.act((sheet) => sheet.select(node));
        else this.edit((editor) => editor.toggleEdge(from, node));
      },
      edge: (edge) => this.act((sheet) => sheet.select(undefined, edge)),
      add: (point) => this.edit((editor) => editor.addNode(point)),
      move: (node, point, goesOn) => {
        this.sheet.move(node, point, goesOn);
        this.render();
      },
      hover: (node, event) => this.#hover(node, event),
      zoom: (transform) => this.panels.forEach((panel) => panel.view.follow(transform)),
    };
    /** @type {import("./panel.js").Host} */
    const host = {
      module: library.engine.module,
      render: () => this.render(),
      remove: (pairs) => this.edit((editor) => editor.part(pairs)),
    };
    /** @type {Panel[]} */
    this.panels = ["First model", "Second model"].map((name) => new Panel(name, listener, host));
    this.scene = this.#scene();
  }

  /** @returns {Shelf} */
  get shelf() {
    const { shelves } = this.library;
    return shelves.find((shelf) => shelf.sheets.includes(this.sheet)) ?? shelves[0];
  }

  /** @returns {Entry[]} */
  get shown() {
    return shownBy(this.shelf.choice);
  }

  /** @returns {Reading[]} */
  get readings() {
    return this.outcomes.flatMap((outcome) => unlessFailed(outcome) ?? []);
  }

  /**
   * @param {State} state
   * @returns {import("./engine.js").Source}
   */
  source({ document } = this.sheet.now) {
    return { document, options: this.shelf.options };
  }

  /**
   * @param {State} state
   * @returns {import("./engine.js").Shape}
   */
  shapeOf(state) {
    const models = this.shown.map((entry) => entry.model);
    return this.library.engine.shape(this.source(state), models);
  }

  /** @param {Sheet} sheet */
  showSheet(sheet) {
    const left = this.shelf;
    this.sheet = sheet;
    if (left !== this.shelf) dropMisfits(this.library, left);
    this.typo = undefined;
    this.refresh();
  }

  /**
   * @param {Entry} entry
   * @param {number} side
   */
  showModel(entry, side) {
    const shelf = shelfFor(this.library, entry, this.shelf);
    const { choice } = shelf;
    if (side === 1 && shelf === this.shelf) choice.second = entry;
    else {
      if (choice.second === entry) choice.second = choice.first;
      choice.first = entry;
    }
    this.showSheet(shelf === this.shelf ? this.sheet : shelf.sheets[0]);
  }

  /** @param {boolean} wanted */
  compare(wanted) {
    const { choice } = this.shelf;
    choice.compare = wanted;
    choice.second ??= partnerOf(this.library, choice.first);
    this.refresh();
  }

  /** @param {string} text A SMILES string, or part of one. The molecules of a shelf stay as they are. */
  type(text) {
    const { library, sheet, shelf } = this;
    /** @type {import("./engine.js").Document} */
    const document = { form: "smiles", text: text.trim() };
    const options = sheet.isMolecule ? shelf.options : {};
    try {
      library.engine.shape({ document, options }, []);
    } catch (error) {
      const cause = /** @type {Error} */ (error).message.replace(/^".*?": /, "");
      // An empty field is no mistake, and outdates only a molecule.
      if (document.text === "") this.typo = sheet.isMolecule ? "" : undefined;
      else this.typo = cause;
      return this.render();
    }
    let typed = library.shelves.find(({ isTyped }) => isTyped);
    if (typed !== shelf) {
      const graph = {
        name: "Your molecule",
        document: sheet.isMolecule ? sheet.now.document : document,
      };
      const choice = sheet.isMolecule
        ? { ...shelf.choice }
        : choiceFor(library, graph, options, shelf.choice);
      typed ??= library.addShelf(
        { name: "Typed", isTyped: true, options, graphs: [graph] },
        choice,
      );
      Object.assign(typed, { options, choice });
      retype(typed.sheets[0], graph.document);
    }
    retype(typed.sheets[0], document);
    this.showSheet(typed.sheets[0]);
  }

  /** @param {(sheet: Sheet) => void} action What changes the selection, or moves in the history. */
  act(action) {
    const { document } = this.sheet.now;
    action(this.sheet);
    this.typo = undefined;
    this.#hover();
    this.render();
    const place = this.scene.places[this.sheet.selected ?? -1];
    if (this.sheet.isMolecule && document !== this.sheet.now.document) this.fit();
    else if (place) this.panels[0].view.reveal(place);
  }

  /** @param {(editor: Editor) => void} action A molecule is edited only in its string. */
  edit(action) {
    if (this.sheet.isMolecule) return;
    const models = this.shown.map((entry) => entry.model.place);
    const edited = (/** @type {object} */ edit) =>
      this.library.engine.ask({ edit: { of: this.source(), models, edit } });
    this.act(() => action(new Editor(this.scene, edited)));
  }

  /** Renders after a change of graph or models, which may also change the pictures' size. */
  refresh() {
    const classes = this.shown.flatMap((entry) => entry.model.classes);
    if (!classes.some((name) => name === this.className)) this.className = undefined;
    this.#hover();
    this.render();
    this.fit();
  }

  fit() {
    this.panels[0].view.fit(this.scene);
  }

  render() {
    const { sheet, shown, className, library } = this;
    const { shape } = (this.scene = this.#scene());
    const { before, now, selected } = sheet;
    const old = before && this.shapeOf(before);
    const wasAt = old && selected !== undefined ? old.ids.indexOf(shape.ids[selected]) : -1;
    this.outcomes = shown.map((entry) =>
      read(library.engine, entry, this.source(), className, selected),
    );
    this.earlier = shown.map(
      (entry) =>
        before &&
        unlessFailed(
          read(
            library.engine,
            entry,
            this.source(before),
            className,
            wasAt < 0 ? undefined : wasAt,
          ),
        ),
    );
    const panels = find("#panels", HTMLElement);
    panels.classList.toggle("two", shown.length === 2);
    panels.classList.toggle("connecting", sheet.connecting !== undefined);
    panels.classList.toggle("stale", this.typo !== undefined);
    this.panels.forEach((panel, side) => {
      panel.element.hidden = side >= shown.length;
      if (panel.element.hidden) return;
      const [was, reading] = [this.earlier[side], unlessFailed(this.outcomes[side])];
      const effect =
        old &&
        was &&
        reading &&
        change(now.deed ?? "", { reading: was, shape: old }, { reading, shape });
      panel.show(this.scene, this.outcomes[side], effect);
    });
    this.dispatchEvent(new Event("render"));
  }

  /** @returns {import("./scene.js").Scene} */
  #scene() {
    return sceneOf(this.shelf, this.sheet, (state) => this.shapeOf(state), this.overlay);
  }

  /**
   * @param {number} [node]
   * @param {MouseEvent} [event]
   */
  #hover(node, event) {
    this.panels.forEach((panel) => panel.view.highlight(node));
    this.dispatchEvent(new CustomEvent("hover", { detail: { node, event } }));
  }
}

/**
 * @param {Sheet} sheet
 * @param {import("./engine.js").Document} document
 */
function retype(sheet, document) {
  const old = sheet.now.document.text;
  if (old === document.text) return;
  sheet.commit({
    document,
    places: undefined,
    deed: `From ${old.length > 40 ? `…${old.slice(-39)}` : old}`,
  });
  sheet.select();
}
