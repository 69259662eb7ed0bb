// The models of tests/tests/runtime/tiny_edges.rs, which read edge data.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Model } from "../../../target/firmware/wasm/index.js";

const load = (name) => Model.load(readFileSync(new URL(`../../testdata/${name}`, import.meta.url)));
const [energy, roles] = [await load("tiny-edges.gcam"), await load("tiny-nodes.gcam")];

const nodes = [..."CON"].map((label) => ({ id: label, label }));
const double = { label: "double", x: 0.25, weight: 0.5 };
const single = { label: "single", x: [0], weight: 1 };
const edge = ([source, target], data) => ({ source, target, ...data });
const amide = { nodes, edges: [edge("CO", double), edge("NC", single)] };
const bothWays = [...amide.edges, edge("OC", double), edge("CN", single)];
const labels = energy.labelCodes("CON");

test("a model says what it reads and what it gives", () => {
  const { task, level, exact, edgeLabels, edgeAttributes, edgeWeights, parallelArcs } = energy;
  assert.deepEqual(
    [task, level, exact, edgeLabels, edgeAttributes, edgeWeights, parallelArcs],
    ["regress", "graph", false, ["single", "double"], 1, true, true],
  );
  assert.deepEqual([roles.task, roles.level], ["classify", "node"]);
});

test("every form of a graph gives what pencil and paper do", () => {
  const forms = [
    amide,
    { nodes, edges: bothWays },
    { nodes, edges: bothWays, directed: true },
    {
      nodes,
      edges: [
        [..."CO", double],
        [..."NC", single],
      ],
    },
    {
      nodes: 3,
      labels,
      edges: Uint32Array.of(0, 1, 2, 0),
      edgeLabels: energy.edgeLabelCodes(["double", "single"]),
      edgeAttributes: Float32Array.of(0.25, 0),
      edgeWeights: Float32Array.of(0.5, 1),
    },
    {
      labels,
      offsets: Uint32Array.of(0, 2, 3, 4),
      neighbours: Uint32Array.of(1, 2, 0, 0),
      edgeLabels: energy.edgeLabelCodes(["double", "single", "double", "single"]),
      edgeAttributes: Float32Array.of(0.25, 0, 0.25, 0),
      edgeWeights: Float32Array.of(0.5, 1, 0.5, 1),
    },
  ];
  for (const graph of forms) {
    const { logits, probabilities, cam, offset, exact } = energy.explain(graph);
    assert.deepEqual(
      [logits, probabilities, cam, offset, exact],
      [[17], [], [[14, 2.5, 2]], [-1.5], false],
    );
    const found = roles.predictNodes(graph);
    assert.deepEqual(found.logits.flat(), [7, -1, 1.25, 4.75, 1, 5]);
    assert.deepEqual(found.classes, [0, 1, 1]);
    assert.ok(Math.abs(found.probabilities[1][1] - 1 / (1 + Math.exp(-3.5))) < 1e-7);
  }
});

test("an edge counts twice if it is listed twice, or both ways in a multigraph", () => {
  const cam = (graph) => energy.explain({ nodes, ...graph }).cam[0];
  assert.deepEqual(cam({ edges: [...amide.edges, ...amide.edges] }), [28, 5, 4]);
  assert.deepEqual(cam({ edges: bothWays, multigraph: true }), [28, 5, 4]);
});

test("bad edge data throws an error that names the edge", () => {
  const graphs = [
    [[edge("CO", { ...double, label: "triple" })], /edge 0 has the label "triple".*single, double/],
    [[edge("CO", double), [..."CN"]], /edge 1 has no "label"/],
    [[edge("CO", { ...double, x: [1, 2] })], /1 number from "x", but edge 0 has 2/],
    [[edge("CO", { ...double, weight: undefined })], /from "weight", but edge 0 has 0/],
    [[edge("CO", double), edge("CO", double), edge("OC", single)], /one edge's two ways, or two/],
  ];
  for (const [edges, message] of graphs) {
    assert.throws(() => energy.explain({ nodes, edges }), message);
  }
  const bare = { nodes: 3, labels, edges: Uint32Array.of(0, 1) };
  assert.throws(() => energy.explain(bare), /each edge needs a label/);
  assert.throws(() => energy.explain({ ...bare, edgeLabels: ["single"] }), /Int32Array/);
  assert.throws(() => energy.predictNodes(amide), /call explain/);
  assert.throws(() => roles.explain(amide), /call predictNodes/);
});
