// Chromium on the explorer, for the tests and the benchmark.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const repository = (/** @type {string} */ path) => join(import.meta.dirname, "../..", path);

export const EXPLORER = pathToFileURL(repository("target/firmware/explorer/index.html")).href;

/** @returns {Promise<import("playwright-core").Browser>} `$CHROMIUM`, or the one on the PATH. */
export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => join(folder, "chromium")).find(existsSync);
  const args = ["--disable-gpu", "--disable-quic"];
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? found, args });
}

/**
 * Runs the program, and gives what it prints.
 * @param {string[]} words
 * @returns {string}
 */
export function graphcam(...words) {
  return execFileSync(repository("target/debug/graphcam"), words, {
    encoding: "utf8",
    stdio: "pipe",
  });
}

/**
 * A Barabási–Albert tree with an edge more for every fifth node, as a file to open.
 * @param {number} size
 * @returns {{name: string, mimeType: string, buffer: Buffer}}
 */
export function largeGraph(size) {
  let seed = 1;
  const below = (/** @type {number} */ end) => (seed = (seed * 48271) % 2147483647) % end;
  const edges = [[0, 1]];
  for (let node = 2; node < size; node++) {
    edges.push([edges[below(edges.length)][below(2)], node]);
    if (node % 5 === 0) edges.push([node - 1, node]);
  }
  const nodes = Array.from({ length: size }, (_, id) => ({ id }));
  const buffer = Buffer.from(JSON.stringify({ nodes, edges }));
  return { name: "large.json", mimeType: "application/json", buffer };
}
