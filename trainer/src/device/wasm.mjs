// Node's end of wasm.rs. Requests and replies are little-endian 32-bit words, after their count.
// A request is a layer, then a packed graph.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, modelPath] = process.argv.slice(1);
const from = (/** @type {string} */ file) => import(pathToFileURL(join(folder, file)).href);

const VALUES = 0;
const REFUSED = 1;
const EXPLAIN = 0xffffffff;

/** @param {(Uint32Array | Float32Array)[]} parts */
function send(...parts) {
  const count = Uint32Array.of(parts.reduce((total, part) => total + part.length, 0));
  const bytes = [count, ...parts].map((p) => new Uint8Array(p.buffer, p.byteOffset, p.byteLength));
  process.stdout.write(Buffer.concat(bytes));
}

/**
 * @param {any} model The package as its users call it.
 * @param {any} instance A second one, for the embeddings, which the package does not offer.
 * @param {Uint32Array} request
 */
function serve(model, instance, request) {
  const [layer, offsets, arcs, labels, attributes] = request;
  if (layer !== EXPLAIN) {
    const start = instance.room(request.length);
    instance.words.set(request.subarray(1), start);
    const reply = instance.answer(instance.exports.embeddings(layer, request.length - 1)) + 1;
    const values = instance.words.subarray(reply, reply + instance.words[reply - 1]);
    return send(Uint32Array.of(VALUES, 0, 0), values);
  }
  let next = 5;
  const take = (/** @type {any} */ type, /** @type {number} */ count) =>
    new type(request.buffer, 4 * ((next += count) - count), count);
  const graph = {
    offsets: take(Uint32Array, offsets),
    neighbours: take(Uint32Array, arcs),
    labels: take(Int32Array, labels),
    attributes: take(Float32Array, attributes),
  };
  if (model.parallelArcs) {
    const [labels, attributes, weights] = take(Uint32Array, 3);
    Object.assign(graph, {
      edgeLabels: take(Int32Array, labels),
      edgeAttributes: take(Float32Array, attributes),
      edgeWeights: take(Float32Array, weights),
    });
  }
  const result = model.level === "node" ? model.predictNodes(graph) : model.explain(graph);
  const rows = model.level === "node" ? [result.logits.flat()] : [result.logits, ...result.cam];
  const values = rows.map((row) => Float32Array.from(row));
  send(Uint32Array.of(VALUES, +result.saturated, +!result.converged), ...values);
}

async function main() {
  const [{ Model }, { Instance }] = await Promise.all([from("index.js"), from("instance.js")]);
  const file = readFileSync(modelPath);
  const [model, instance] = [await Model.load(file), await Instance.start()];
  instance.load(file);
  const identity = instance.answer(instance.exports.identity());
  send(instance.words.subarray(identity, identity + 2));

  // The host waits for each reply, so no chunk holds parts of two requests.
  /** @type {Buffer[]} */
  const chunks = [];
  let [received, wanted] = [0, Infinity];
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    received += chunk.length;
    if (wanted === Infinity && received >= 4) wanted = 4 + 4 * Buffer.concat(chunks).readUInt32LE();
    if (received < wanted) continue;
    const request = new Uint8Array(Buffer.concat(chunks.splice(0)).subarray(4));
    [received, wanted] = [0, Infinity];
    try {
      serve(model, instance, new Uint32Array(request.buffer));
    } catch (error) {
      const letters = Uint32Array.from(messageOf(error), (letter) => letter.charCodeAt(0));
      send(Uint32Array.of(REFUSED), letters);
    }
  }
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

main().catch((error) => {
  writeFileSync(2, `${messageOf(error)}\n`);
  process.exit(1);
});
