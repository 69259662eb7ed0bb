// Every model gives the host's bits, from the package in Node and in each browser, and from the
// explorer's engine.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { randomLcg } from "d3-random";
import { Model } from "../../target/firmware/wasm/index.js";
import { Engine } from "../src/engine.js";
import { BROWSERS, graphcam, launch, repository } from "./browser.js";

// The package is imported as a page would import it, with no bundler.
const server = createServer((request, response) => {
  const name = basename(request.url);
  if (!/\.(js|wasm)$/.test(name)) return response.setHeader("content-type", "text/html").end();
  response.setHeader("content-type", name.endsWith(".js") ? "text/javascript" : "application/wasm");
  response.end(readFileSync(repository(`target/firmware/wasm/${name}`)));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const browsers = await Promise.all(BROWSERS.map((name) => launch(name)));
const pages = await Promise.all(browsers.map((browser) => browser.newPage()));
for (const page of pages) await page.goto(`http://127.0.0.1:${server.address().port}/`);
const module = "target/engine/wasm32-unknown-unknown/release/graphcam_explorer_engine.wasm";
const engine = new Engine(await WebAssembly.compile(readFileSync(repository(module))));
const folder = mkdtempSync(join(tmpdir(), "graphcam-"));
after(async () => {
  for (const browser of browsers) await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
});

/** Graphs of 1 to 300 nodes, some directed, with lone nodes, self-loops and repeated edges. */
function graphsFor({ labels, attributes, edgeLabels, edgeAttributes, edgeWeights, featurizer }) {
  const random = randomLcg(0.25);
  const below = (end) => Math.floor(random() * end);
  // A second attribute may pick a row of an embedding table, and all of a molecule's do.
  const mixed = (_, column) => (column === 1 ? below(4) : (below(512) - 256) / 256);
  const number = featurizer ? () => below(2) : mixed;
  const row = (length) => (length > 0 ? Array.from({ length }, number) : undefined);
  return [1, 2, 5, 9, 17, 18, 25, 33, 64, 300].map((size, index) => ({
    directed: index % 3 === 2,
    multigraph: size < 10,
    nodes: Array.from({ length: size }, (_, id) => ({
      id,
      label: labels[below(labels.length)],
      x: row(attributes),
    })),
    edges: Array.from({ length: size + index }, () => ({
      source: below(size),
      target: below(size),
      label: edgeLabels[below(edgeLabels.length)],
      x: row(edgeAttributes),
      weight: edgeWeights ? (1 + below(8)) / 4 : undefined,
    })),
  }));
}

function bits(model, { logits, probabilities = [], cam = [], offset = [], ...result }) {
  const floats = Float32Array.from([logits, probabilities, cam, offset].flat(2));
  const classes = model.task === "classify" ? (result.class ?? result.classes) : undefined;
  // The host has an entry for each column, and the package one for each value.
  const outside = new Set((result.out_of_range ?? result.outOfRange).map(({ column }) => column));
  return [classes, result.converged, result.saturated, outside, ...new Uint32Array(floats.buffer)];
}

const paths = ["models", "tests", "runtime/testdata"].flatMap((top) =>
  readdirSync(repository(top), { recursive: true })
    .filter((file) => file.endsWith(".gcam"))
    .map((file) => join(top, file)),
);
assert.ok(paths.includes("models/ba2grid-gin3.gcam"));

for (const path of paths) {
  test(path, async () => {
    const bytes = new Uint8Array(readFileSync(repository(path)));
    const model = await Model.load(bytes);
    const [graphs, file] = [graphsFor(model), join(folder, "graphs.jsonl")];
    writeFileSync(file, graphs.map((graph) => JSON.stringify(graph)).join("\n"));
    const lines = graphcam("explain", repository(path), file, "--json").trim().split("\n");
    const host = lines.map((line) => bits(model, JSON.parse(line)));

    const method = model.level === "node" ? "predictNodes" : "explain";
    const inNode = graphs.map((graph) => model[method](graph));
    const run = async (base64, json, method) => {
      const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
      const model = await (await import("/index.js")).Model.load(bytes);
      const results = JSON.parse(json).map((graph) => model[method](graph));
      // JSON has no −0.
      return JSON.stringify(results, (_, value) => (Object.is(value, -0) ? "-0" : value));
    };
    const given = [Buffer.from(bytes).toString("base64"), JSON.stringify(graphs), method];
    const texts = await Promise.all(pages.map((page) => page.evaluate(run, ...given)));
    const loaded = engine.load(bytes);
    const inEngine = graphs.map((graph) => {
      const document = { form: "verbatim", text: JSON.stringify(graph) };
      return engine.read({ document, options: {} }, loaded, {});
    });
    for (const results of [inNode, inEngine, ...texts.map((text) => JSON.parse(text))]) {
      assert.deepEqual(
        results.map((result) => bits(model, result)),
        host,
      );
    }
  });
}
