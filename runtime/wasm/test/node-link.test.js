// The package reads a node-link graph as the host does, or refuses it.
//
// A case's `read_by` is "both", "host" or "neither". The package ignores a fault in what the model
// does not read, for which the host needs the flags in `host_needs`.
// tests/samples/keys.gcam is tiny-edges.gcam with the keys element, bond and order.
// tests/samples/accents.gcam reads one number, and the labels e, é and f, which were its nodes' ids.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Model } from "../../../target/firmware/wasm/index.js";

const repository = (path) => join(import.meta.dirname, "../../..", path);
const cases = JSON.parse(readFileSync(repository("tests/samples/node-link-cases.json"), "utf8"));
const folder = mkdtempSync(join(tmpdir(), "graphcam-"));
after(() => rmSync(folder, { recursive: true }));

const bits = ({ logits, cam = [], offset = [] }) =>
  new Uint32Array(Float32Array.from([logits, cam, offset].flat(2)).buffer);

/** An error of the language's own would mean that the package stumbled, and did not refuse. */
const isRefusal = (error) =>
  error.constructor === Error || /a graph is an object|not valid JSON/.test(error.message);

for (const { name, model: path, json, read_by: readers, host_needs: flags = [] } of cases) {
  test(name, async () => {
    const file = join(folder, "graph.json");
    writeFileSync(file, json);
    const words = ["explain", repository(path), file, "--json", ...flags];
    const host = spawnSync(repository("target/debug/examples/graphcam-slim"), words, {
      encoding: "utf8",
    });
    assert.equal(host.status, readers === "neither" ? 2 : 0, host.stderr);

    const model = await Model.load(readFileSync(repository(path)));
    const run = () => model[model.level === "node" ? "predictNodes" : "explain"](JSON.parse(json));
    if (readers === "both") assert.deepEqual(bits(run()), bits(JSON.parse(host.stdout)));
    else assert.throws(run, isRefusal);
  });
}
