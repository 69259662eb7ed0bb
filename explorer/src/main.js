// Starts the page.

import gzipped from "engine.wasm.gz";
import { find, notify, on, say } from "./dom.js";
import { Engine } from "./engine.js";
import { Explorer } from "./explorer.js";
import { listenToKeys } from "./keyboard.js";
import { Library } from "./library.js";
import { remember } from "./memory.js";
import { listenToMenus } from "./menus.js";
import { listenToFiles } from "./opening.js";
import { savePicture, saveResult } from "./save.js";
import { prefersDark } from "./scale.js";
import { listenToTools } from "./tools.js";

async function start() {
  on("#problem button", "click", () => notify(""));
  on("#help", "click", () => find("#manual", HTMLDialogElement).showModal());
  const wasm = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const engine = new Engine(await WebAssembly.compile(await new Response(wasm).arrayBuffer()));
  const { text } = find("#library", HTMLScriptElement);
  /** @type {import("./library.js").Contents} */
  const contents = JSON.parse(text);
  say(find("#note", HTMLElement), contents.note ?? "");

  const explorer = new Explorer(new Library(engine, contents));
  remember(explorer, text);
  listenToMenus(explorer);
  listenToTools(explorer);
  listenToFiles(explorer);
  listenToKeys(explorer);
  on("#save-svg", "click", () => savePicture(explorer));
  on("#save-json", "click", () => saveResult(explorer));
  prefersDark.addEventListener("change", () => explorer.render());
  new ResizeObserver(() => explorer.fit()).observe(find(".stage", HTMLElement));
  explorer.refresh();
}

start().catch((error) => {
  const remedy = "It needs WebAssembly with SIMD, which browsers have had since 2023.";
  notify(`The explorer cannot start: ${error.message}. ${remedy}`);
});
