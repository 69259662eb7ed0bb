// The entry "graphcam/molecules".

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Model } from "../../../target/firmware/wasm/index.js";
import { SmilesReader } from "../../../target/firmware/wasm/molecules.js";

const file = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url));
const model = await Model.load(file("tests/golden/molecules/aromatic.gcam"));
const reader = await SmilesReader.load();

test("a string gives the bits of the command line", () => {
  const rows = String(file("tests/golden/molecules/scores.csv")).trim().split("\n").slice(1);
  assert.equal(rows.length, 12);
  for (const cells of rows.map((row) => row.split(","))) {
    const { probabilities } = model.explain(reader.read(cells[0], model));
    assert.equal(probabilities[1], Math.fround(Number(cells.at(-2))), cells[0]);
  }
});

test("a molecule has its elements, and tells those that are new", () => {
  const { elements, newElements } = reader.read("[H]OC.[Ca+2]", model);
  assert.deepEqual([elements, newElements], [["O", "C", "Ca"], ["Ca"]]);
  assert.deepEqual(model.featurizer, { columns: "ogb", chirality: false });
  const { attributes } = reader.read("C[C@H](N)O", {
    featurizer: { columns: "pyg", chirality: true },
  });
  assert.deepEqual([...attributes.slice(9, 12)], [6, 2, 4]);
});

test("what is no molecule throws, and the reader goes on", async () => {
  assert.throws(() => reader.read("C1CC", model), /ring 1 opens at character 2/);
  assert.throws(() => reader.read("C".repeat(1e6), model), /more than 10000 characters/);
  assert.throws(() => reader.read(7, model), TypeError);
  const plain = await Model.load(file("models/mutag-gin3.gcam"));
  assert.throws(() => reader.read("CCO", plain), /stores no featurizer/);
  for (const longest of [
    `C1${"C".repeat(998)}C1`,
    "c1ccc(cc1)".repeat(166),
    "C/C=C/".repeat(333) + "C",
  ]) {
    assert.ok(reader.read(longest, model).nodes > 990);
  }
});

test("the core stays free of it", (t) => {
  const [core, own] = ["graphcam", "molecules"].map((name) =>
    file(`target/firmware/wasm/${name}.wasm`),
  );
  t.diagnostic(`${gzipSync(own).length} bytes gzipped`);
  assert.deepEqual([core.includes("aromatic"), own.includes("aromatic")], [false, true]);
});
