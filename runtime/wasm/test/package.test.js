// The package as `cargo xtask build` leaves it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { MAX_NODES, Model } from "../../../target/firmware/wasm/index.js";

const repository = (path) => join(import.meta.dirname, "../../..", path);
const PACKAGE = repository("target/firmware/wasm");
const TINY = readFileSync(repository("runtime/testdata/tiny.gcam"));
const tiny = await Model.load(TINY);

const nodes = [
  { id: "a", label: "C" },
  { id: "b", label: "O" },
];
const labels = tiny.labelCodes(["C", "O"]);
const pair = { nodes: 2, edges: Uint32Array.of(1, 0), labels };

test("a model describes itself", () => {
  assert.deepEqual(
    { ...tiny },
    {
      classes: ["inert", "reactive"],
      bias: [0.25, -0.25],
      labels: ["C", "N", "O"],
      attributes: 0,
      columns: [],
      layers: 1,
      integer: false,
      task: "classify",
      level: "graph",
      exact: true,
      edgeLabels: [],
      edgeAttributes: 0,
      edgeColumns: [],
      edgeWeights: false,
      parallelArcs: false,
      featurizer: undefined,
      elements: [],
    },
  );
});

test("every form of a graph gives what pencil and paper do", () => {
  const forms = [
    { nodes, edges: [{ source: "a", target: "b" }] },
    { nodes, links: [{ source: nodes[1], target: nodes[0] }] },
    { nodes, edges: ["ab", "ba", "ab"].map((ends) => [...ends]) },
    { nodes: nodes.map(({ label }) => ({ label })), links: [{ source: 0, target: "1" }] },
    pair,
    { nodes: 2, edges: Int32Array.of(0, 1, 1, 0), labels, directed: true },
    { offsets: Uint32Array.of(0, 1, 2), neighbours: Uint32Array.of(1, 0), labels },
  ];
  for (const graph of forms) {
    const { probabilities, cam, ...rest } = tiny.explain(graph);
    assert.deepEqual(cam.flat(), [0.25, -1.375, -0.25, 1.375]);
    assert.ok(Math.abs(probabilities[1] - 1 / (1 + Math.exp(-1.75))) < 1e-7);
    const flags = {
      offset: [0.25, -0.25],
      exact: true,
      converged: true,
      saturated: false,
      outOfRange: [],
    };
    assert.deepEqual(rest, { class: 1, className: "reactive", logits: [-0.875, 0.875], ...flags });
  }
});

test("a directed edge sends one way, and an empty graph gives the bias", () => {
  assert.deepEqual(tiny.explain({ ...pair, directed: true }).cam[0], [0.25, -2]);
  assert.deepEqual(tiny.explain({ nodes: [], edges: [] }).logits, tiny.bias);
});

test("a bad graph throws an ordinary error, and the model goes on", () => {
  const before = tiny.explain(pair);
  const cases = [
    [null, /a graph is an object/],
    [{ ...pair, nodes: 1.5 }, /a graph is an object/],
    [{ nodes }, /needs a list "edges"/],
    [{ nodes: [1], edges: [] }, /nodes\[0\] must be an object/],
    [{ nodes: [nodes[0], nodes[0]], edges: [] }, /two nodes have the id a/],
    [{ nodes, edges: [{ source: "a" }] }, /edge 0 has no "target"/],
    [{ nodes, edges: [["a", "c"]] }, /edge 0 names the node c/],
    [{ nodes: [{ id: "q", label: "Xe" }], edges: [] }, /node q has the label "Xe".*C, N, O/],
    [{ nodes: [{ id: "q" }], edges: [] }, /node q has no "label"/],
    [{ ...pair, edges: [0, 1] }, /"edges" must be of type Uint32Array/],
    [{ ...pair, edges: Uint32Array.of(0) }, /two nodes for each edge/],
    [{ ...pair, edges: Uint32Array.of(0, 2) }, /an edge names node 2, but the graph has 2 nodes/],
    [{ ...pair, labels: ["C", "O"] }, /"labels" must be of type Int32Array/],
    [{ ...pair, labels: Int32Array.of(7, 7) }, /node 0 has the label 7/],
    [{ ...pair, labels: undefined }, /needs a label for each node/],
    [{ offsets: Uint32Array.of(), neighbours: Uint32Array.of() }, /offsets must rise/],
    [{ offsets: Uint32Array.of(0, 2, 2), neighbours: Uint32Array.of(1, 0) }, /must be ascending/],
    [{ ...pair, nodes: MAX_NODES + 1 }, /more than the 16777216 nodes/],
    [{ ...pair, nodes: 2 ** 32 + 2 }, /more than the 16777216 nodes/],
  ];
  for (const [graph, message] of cases) {
    assert.throws(() => tiny.explain(graph), message);
    assert.deepEqual(tiny.explain(pair), before);
  }
});

test("a graph beyond 2 GiB is refused before any memory is taken", async () => {
  const model = await Model.load(readFileSync(repository("models/ba2grid-gin3.gcam")));
  const graph = { nodes: MAX_NODES, edges: Uint32Array.of() };
  assert.throws(() => model.explain(graph), /more memory than WebAssembly has/);
  assert.ok(model.memoryBytes < 1 << 20);
});

test("a bad model is refused in the runtime's words", async () => {
  await assert.rejects(Model.load(TINY.subarray(0, 100)), /truncated: 100 bytes/);
  await assert.rejects(Model.load(Uint8Array.from(TINY).with(50, TINY[50] ^ 1)), /checksum/);
  await assert.rejects(Model.load(new ArrayBuffer(0)), /not a graphcam model/);
  await assert.rejects(Model.load("model.gcam"), /takes the file's bytes/);
});

test("a star of a million nodes adds up", async () => {
  const [model, size] = [await Model.load(TINY), 1e6];
  const edges = Uint32Array.from({ length: 2 * size - 2 }, (_, end) => (end % 2) * ((end + 1) / 2));
  const { cam } = model.explain({
    nodes: size,
    edges,
    labels: new Int32Array(size).fill(labels[0]),
  });
  // A carbon with d carbons around it has the embedding [1.5 + d, 0].
  assert.deepEqual([cam[0].length, cam[0][0], cam[0].at(-1)], [size, (size + 0.5) / 2, 1.25]);
});

test("plausibility counts ties as half, and is undefined without both kinds of node", () => {
  assert.equal(tiny.plausibility([0.5, 0.9, 0.5], [0, 1, 1]), 0.75);
  assert.equal(tiny.plausibility([1, 2], [true, true]), undefined);
  assert.equal(tiny.plausibility([], []), undefined);
  assert.throws(() => tiny.plausibility([1], [0, 1]), /the truth has 2 values/);
  assert.throws(() => tiny.plausibility([NaN, 1], [0, 1]), /NaN/);
});

test("a million calls, and many models, leak nothing", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const measure = async (calls) => {
    for (let call = 0; call < calls; call++) {
      tiny.explain(call % 10 === 0 ? { nodes, edges: [["a", "b"]] } : pair);
      if (call % 100 === 0) assert.throws(() => tiny.explain({ ...pair, nodes: 1 }));
      if (call % 5000 === 0) (await Model.load(TINY)).explain(pair);
    }
    for (let round = 0; round < 3; round++) await new Promise(setImmediate).then(() => collect());
    const { heapUsed, external } = process.memoryUsage();
    return { wasm: tiny.memoryBytes, script: heapUsed + external };
  };
  const [before, after] = [await measure(50_000), await measure(1_000_000)];
  assert.equal(after.wasm, before.wasm);
  assert.ok(after.script - before.script < 1e6, `grew by ${after.script - before.script} bytes`);
});

test("the module is under 60 KB gzipped, and has SIMD", (t) => {
  const wasm = readFileSync(join(PACKAGE, "graphcam.wasm"));
  const { length } = gzipSync(wasm);
  t.diagnostic(`${length} bytes gzipped`);
  assert.ok(length < 60_000);
  const multiplyFourFloats = Uint8Array.of(0xfd, 0xe6, 0x01);
  assert.ok(wasm.includes(multiplyFourFloats));
});

test("the tarball, installed in an empty folder, runs the README's snippet and has types", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "graphcam-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const run = (program, ...words) => execFileSync(program, words, { cwd, encoding: "utf8" }).trim();
  writeFileSync(join(cwd, "package.json"), "{}");
  run("npm", "install", "--offline", "--no-audit", run("npm", "pack", "--silent", PACKAGE));
  copyFileSync(repository("models/mutag-gin3.gcam"), join(cwd, "model.gcam"));
  const readme = readFileSync(join(cwd, "node_modules/graphcam/README.md"), "utf8");
  const [, snippet] = /```js\n(.*?)```/s.exec(readme);
  writeFileSync(join(cwd, "snippet.mjs"), snippet);
  const words = run(process.execPath, "snippet.mjs").split(/\s+/);
  const [first, second] = [words.splice(0, words.length / 2).join(" "), words.join(" ")];
  assert.match(first, /^-?1 \[( [\d.e-]+,?){2} \] \[( [\d.e-]+,?){4} \]$/);
  assert.equal(second, first);

  copyFileSync(repository("tests/golden/molecules/aromatic.gcam"), join(cwd, "molecules.gcam"));
  const [, molecules] = /## Molecules.*?```js\n(.*?)```/s.exec(readme);
  writeFileSync(join(cwd, "molecules.mjs"), molecules);
  writeFileSync(join(cwd, "molecules.mts"), molecules);
  assert.match(run(process.execPath, "molecules.mjs"), /^1 \[/);

  const misuse = "// @ts-expect-error\nmodel.explain({ nodes: 4, edges: [0, 1] });\n";
  writeFileSync(join(cwd, "snippet.mts"), snippet + misuse);
  const tools = repository("explorer/node_modules");
  const options = "--noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  run(
    `${tools}/.bin/tsc`,
    ...options,
    "--typeRoots",
    `${tools}/@types`,
    "snippet.mts",
    "molecules.mts",
  );
});
