// Browsers for the tests and the benchmark.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const repository = (/** @type {string} */ path) => join(import.meta.dirname, "../..", path);

export const EXPLORER = pathToFileURL(repository("target/firmware/explorer/index.html")).href;

export const BROWSERS = /** @type {const} */ (["Chromium", "Firefox"]);

/**
 * @param {(typeof BROWSERS)[number]} name `$CHROMIUM` or `$FIREFOX`, or else Debian's on the PATH.
 * @returns {Promise<import("puppeteer-core").Browser>}
 */
export function launch(name = "Chromium") {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = (/** @type {string} */ program) =>
    folders.map((folder) => join(folder, program)).find(existsSync);
  if (name === "Firefox") {
    const executablePath = process.env.FIREFOX ?? onPath("firefox-esr");
    // It has no setting for one page, so all get a touch screen.
    const extraPrefsFirefox = {
      "dom.w3c_touch_events.enabled": 1,
      "ui.primaryPointerCapabilities": 1,
      "ui.allPointerCapabilities": 1,
    };
    return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox });
  }
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args });
}

/**
 * Runs the program, and gives what it prints. Only training waits for libtorch to load.
 * @param {string[]} words
 * @returns {string}
 */
export function graphcam(...words) {
  const program = words[0] === "train" ? "graphcam" : "examples/graphcam-slim";
  return execFileSync(repository(`target/debug/${program}`), words, {
    encoding: "utf8",
    stdio: "pipe",
  });
}

/**
 * A Barabási–Albert tree with an edge more for every fifth node, as JSON.
 * @param {number} size
 * @returns {string}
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
  return JSON.stringify({ nodes, edges });
}
