// Builds the explorer as one HTML file, with the engine, the examples and the models of models/ inside.
//
// usage: node build.js engine.wasm index.html

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { group } from "d3-array";
import { build } from "esbuild";

const here = import.meta.dirname;
const [wasm, page] = process.argv.slice(2);
const text = (/** @type {string[]} */ ...path) => readFileSync(join(here, ...path), "utf8");

/**
 * @param {string} line A graph as JSON, or a SMILES string and a name.
 * @returns {import("./src/sheet.js").Contents}
 */
function example(line) {
  if (!line.startsWith("{")) {
    const [smiles, name] = line.split("\t");
    return { name, document: { form: "smiles", text: smiles } };
  }
  const { name, label } = JSON.parse(line).graph;
  return { name, truth: label?.toString(), document: { form: "verbatim", text: line } };
}

/** @returns {import("./src/library.js").Contents} */
function contents() {
  const folder = join(here, "../models");
  const names = readdirSync(folder).flatMap((file) => /^(.*)\.gcam$/.exec(file)?.[1] ?? []);
  /** @type {{file: string, name: string, first: string[]}[]} */
  const index = JSON.parse(text("examples/index.json"));
  const shelves = index.map((shelf) => ({
    ...shelf,
    options: {},
    graphs: text("examples", shelf.file).trim().split("\n").map(example),
  }));
  // A model's name starts with that of its data.
  const models = index.flatMap(({ file, name: shelf, first }) => {
    const own = names.filter((name) => name.startsWith(`${file.split(".")[0]}-`)).sort();
    return [...new Set([...first, ...own])].map((name) => ({
      name,
      shelf,
      base64: readFileSync(join(folder, `${name}.gcam`), "base64"),
    }));
  });
  return { models, shelves };
}

/** @returns {{name: string, notice: string}[]} The licence of each crate that the engine is made of. */
function crates() {
  const cargo = (/** @type {string} */ words) =>
    execFileSync("cargo", `${words} --locked`.split(" "), {
      cwd: join(here, "engine"),
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
  const target = "wasm32-unknown-unknown";
  const linked = cargo(`tree --target ${target} --edges normal,no-proc-macro --prefix none`);
  /** @type {{name: string, version: string, license: string, authors: string[], manifest_path: string, source?: string}[]} */
  const all = JSON.parse(cargo(`metadata --format-version 1 --filter-platform ${target}`)).packages;
  const used = all.filter(
    ({ name, version, source }) => source && `\n${linked}`.includes(`\n${name} v${version}`),
  );
  return used.map(({ name, license, authors, manifest_path: manifest }) => {
    const files = readdirSync(dirname(manifest), { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^licen[sc]e/i.test(entry.name))
      .map((entry) => entry.name);
    const choices = license.includes(" AND ") ? [] : [/mit/i, /apache/i];
    const chosen = choices.map((name) => files.filter((file) => name.test(file)));
    const notices = (chosen.find((found) => found.length > 0) ?? files).map((file) =>
      readFileSync(join(dirname(manifest), file), "utf8"),
    );
    return {
      name,
      notice: notices.join("\n") || `${license}, by ${authors.join(", ") || "its authors"}`,
    };
  });
}

/**
 * @param {string[]} inputs The files that went into the script.
 * @returns {string}
 */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? []));
  const notices = [
    { name: "graphcam (MIT or Apache-2.0)", notice: text("../LICENSE-MIT") },
    { name: "Other credits", notice: text("credits.txt") },
    { name: "The chemistry", notice: text("../LICENSE-THIRD-PARTY") },
    ...[...packages]
      .sort()
      .map((name) => ({ name, notice: text("node_modules", name, "LICENSE") })),
    ...crates(),
  ];
  const escaped = (/** @type {string} */ words) =>
    words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return [...group(notices, ({ notice }) => notice)]
    .map(
      ([notice, all]) =>
        `<h3>${all.map(({ name }) => name).join(", ")}</h3><pre>${escaped(notice)}</pre>`,
    )
    .join("");
}

/**
 * @param {string} name What the script imports.
 * @param {import("esbuild").OnLoadResult} module What it gets.
 * @returns {import("esbuild").Plugin}
 */
function supply(name, module) {
  return {
    name,
    setup(build) {
      build.onResolve({ filter: new RegExp(`^${name}$`) }, ({ path }) => ({
        path,
        namespace: name,
      }));
      build.onLoad({ filter: /./, namespace: name }, () => module);
    },
  };
}

const options = /** @type {const} */ ({
  absWorkingDir: here,
  bundle: true,
  target: "es2022",
  minify: true,
  metafile: true,
  outdir: "unused",
  write: false,
});
const worker = await build({ ...options, entryPoints: ["src/worker.js"] });
const bundle = await build({
  ...options,
  entryPoints: ["src/main.js", "src/style.css"],
  format: "esm",
  plugins: [
    supply("engine.wasm.gz", {
      contents: gzipSync(readFileSync(wasm), { level: 9 }),
      loader: "binary",
    }),
    supply("worker.bundle", { contents: worker.outputFiles[0].text, loader: "text" }),
  ],
});
const [script, style] = bundle.outputFiles.map((file) => file.text);
const json = JSON.stringify(contents()).replaceAll("<", "\\u003c");
/** @type {Record<string, string>} */
const parts = {
  style: `<style>${style}</style>`,
  licences: licences(Object.keys(bundle.metafile.inputs)),
  // `graphcam explore` looks for this tag, and puts other contents in it.
  contents: `<script id="library" type="application/json">${json}</script>`,
  script: `<script type="module">${script}</script>`,
};
writeFileSync(
  page,
  text("src/index.html").replace(/<!-- (\w+) -->/g, (_, name) => parts[name]),
);
