// Columns by name, and inputs out of range.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Model } from "../../../target/firmware/wasm/index.js";

const load = (path) => Model.load(readFileSync(join(import.meta.dirname, "../../..", path)));
const sensors = await load("runtime/testdata/tiny-sensors.gcam");
const window = (hip, knee) => ({
  nodes: [
    { id: "hip", ...hip },
    { id: "knee", ...knee },
  ],
  edges: [["hip", "knee"]],
});
const rest = { ax: 0, ay: 1, az: 0 };

test("columns are found by name, and a missing one is refused", () => {
  assert.deepEqual(sensors.columns, ["ax", "ay", "az"]);
  const byName = sensors.explain(window(rest, { az: 0.25, other: 7, ay: 1, ax: 2 }));
  assert.deepEqual(byName, sensors.explain(window({ x: [0, 1, 0] }, { x: [2, 1, 0.25] })));
  assert.deepEqual([byName.className, byName.outOfRange], ["kick", []]);
  assert.throws(() => sensors.explain(window(rest, { ax: 2, az: 0 })), /knee has no "ay"/);
});

test("so are the items of lists, and the columns of edges", async () => {
  const model = await load("tests/golden/schema/edges.gcam");
  const graph = (node, edge) => ({
    nodes: [
      { id: 0, ...node },
      { id: 1, ...node },
    ],
    edges: [{ source: 0, target: 1, weight: 1, ...edge }],
  });
  const result = model.explain(graph({ a: 0.5, p: [0.25, 2] }, { u: 9, v: 0.5 }));
  assert.deepEqual(result, model.explain(graph({ x: [0.25, 2, 0.5] }, { x: [0.5, 9] })));
  assert.deepEqual(
    new Set(result.outOfRange.map(({ of, column }) => `${of} ${column}`)),
    new Set(["edge u"]),
  );
});

test("a saturated and a dead sensor are flagged", () => {
  const range = [0.643, 1.447].map(Math.fround);
  assert.deepEqual(sensors.explain(window(rest, { ...rest, ay: 32767 })).outOfRange, [
    { of: "node", index: 1, column: "ay", value: 32767, range },
  ]);
  const attributes = Float32Array.of(0, 0, 0, 0, range[1], 0);
  const { outOfRange } = sensors.explain({ nodes: 2, edges: Uint32Array.of(0, 1), attributes });
  assert.deepEqual(
    outOfRange.map(({ index, column }) => [index, column]),
    [
      [0, "ay"],
      [0, null],
    ],
  );
});
