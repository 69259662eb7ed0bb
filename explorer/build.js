// Builds the explorer as one HTML file, with the examples inside, and the models of models/ that it shows.
//
// usage: node build.js graphcam.wasm index.html

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { Model } from "../runtime/wasm/js/index.js";
import { isShown } from "./src/shown.js";

const here = import.meta.dirname;
const [wasm, page] = process.argv.slice(2);
const text = (/** @type {string[]} */ ...path) => readFileSync(join(here, ...path), "utf8");

/** @returns {Promise<import("./src/library.js").Contents>} */
async function contents() {
  const folder = join(here, "../models");
  const files = readdirSync(folder).filter((file) => file.endsWith(".gcam"));
  const options = { wasm: await WebAssembly.compile(readFileSync(wasm)) };
  /** @type {string[]} */
  const names = [];
  for (const file of files) {
    const model = await Model.load(readFileSync(join(folder, file)), options);
    if (isShown(model)) names.push(file.replace(/\.gcam$/, ""));
  }
  names.sort();
  /** @type {{data: string, name: string, first: string[]}[]} */
  const index = JSON.parse(text("examples/index.json"));
  const trained = index.filter(({ data }) => names.some((name) => name.startsWith(`${data}-`)));
  const shelves = trained.map((shelf) => ({
    ...shelf,
    graphs: text("examples", `${shelf.data}.jsonl`)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  }));
  const models = index.flatMap(({ data, name: shelf, first }) =>
    [...new Set([...first, ...names.filter((name) => name.startsWith(`${data}-`))])].map(
      (name) => ({
        name,
        shelf,
        base64: readFileSync(join(folder, `${name}.gcam`), "base64"),
      }),
    ),
  );
  return { models, shelves };
}

/**
 * The licence of each package that went into the script.
 * @param {string[]} inputs
 * @returns {string}
 */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? []));
  const notices = [...packages].sort().map((name) => [name, text("node_modules", name, "LICENSE")]);
  const own = ["graphcam (MIT or Apache-2.0)", text("../LICENSE-MIT")];
  const escaped = (/** @type {string} */ words) =>
    words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return [own, ["Other credits", text("credits.txt")], ...notices]
    .map(([name, notice]) => `<h3>${name}</h3><pre>${escaped(notice)}</pre>`)
    .join("");
}

const bundle = await build({
  absWorkingDir: here,
  entryPoints: ["src/main.js", "src/style.css"],
  alias: { "graphcam.wasm": resolve(wasm) },
  loader: { ".wasm": "binary" },
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
  outdir: "unused",
  write: false,
});
const [script, style] = bundle.outputFiles.map((file) => file.text);
const json = JSON.stringify(await contents()).replaceAll("<", "\\u003c");
/** @type {Record<string, string>} */
const parts = {
  style: `<style>${style}</style>`,
  licences: licences(Object.keys(bundle.metafile.inputs)),
  // `graphcam explore` looks for this tag, and puts other contents in it.
  contents: `<script id="contents" type="application/json">${json}</script>`,
  script: `<script type="module">${script}</script>`,
};
writeFileSync(
  page,
  text("src/index.html").replace(/<!-- (\w+) -->/g, (_, name) => parts[name]),
);
