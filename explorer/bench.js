// Times an edit in the explorer, and a call of the package. Run `cargo xtask build` first.
//
// usage: node explorer/bench.js

import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { median, quantile, range } from "d3-array";
import { EXPLORER, largeGraph, launch, repository } from "./test/browser.js";

/**
 * From a key that edits a 500-node graph until the frame with each new explanation is drawn.
 * @param {boolean} compare Whether two models are shown.
 */
async function timeEdits(compare) {
  const browser = await launch();
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 860 });
  await page.goto(EXPLORER);
  await page.waitForSelector(".node");
  if (!compare) await page.click("#compare");
  await page.evaluate((json) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([json], "large.json"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, largeGraph(500));
  await page.waitForSelector('.node[data-id="499"]');
  await page.$eval("svg.graph", (svg) => svg.focus());
  /** @type {number[]} */
  const times = [];
  for (let round = 0; round < 20; round++) {
    // Each round takes the next node by rank, so the first ones change the scale of all colours.
    for (let rank = 0; rank <= round; rank++) await page.keyboard.press("PageDown");
    for (const key of /** @type {const} */ (["Delete", "z", "n", "Delete"])) {
      await pause(100);
      const watch = await page.evaluateHandle(() => ({
        time: new Promise((resolve) => {
          const stop = new AbortController();
          const listener = (/** @type {KeyboardEvent} */ event) => {
            if (event.key === "Control") return;
            stop.abort();
            // A task queued from the frame's callback runs once the frame is painted.
            const end = () => resolve(performance.now() - event.timeStamp);
            requestAnimationFrame(() => setTimeout(end));
          };
          addEventListener("keydown", listener, { signal: stop.signal });
        }),
      }));
      if (key === "z") await page.keyboard.down("Control");
      await page.keyboard.press(key);
      await page.keyboard.up("Control");
      times.push(await watch.evaluate(({ time }) => time));
    }
  }
  await browser.close();
  const [middle, high, most] = [0.5, 0.95, 1].map((p) => quantile(times, p)?.toFixed(1));
  const models = compare ? "two models" : "one model";
  console.log(`edit of 500 nodes, ${models}: median ${middle} ms, 95% ${high} ms, most ${most} ms`);
}

async function timeCalls() {
  const { Model } = await import(new URL("../wasm/index.js", EXPLORER).href);
  const model = await Model.load(readFileSync(repository("models/mutag-gin3.gcam")));
  const lines = readFileSync(new URL("examples/mutag.jsonl", import.meta.url), "utf8").split("\n");
  /** @type {{nodes: {label: number}[], edges: {source: number, target: number}[]}} */
  const nodeLink = JSON.parse(lines.find((line) => line.includes("Chloramphenicol")) ?? "");
  const typed = {
    nodes: nodeLink.nodes.length,
    edges: Uint32Array.from(nodeLink.edges.flatMap((edge) => [edge.source, edge.target])),
    labels: model.labelCodes(nodeLink.nodes.map((node) => node.label)),
  };
  const calls = 5000;
  for (const [form, graph] of Object.entries({ "typed arrays": typed, "node-link": nodeLink })) {
    const times = range(15).map(() => {
      const start = performance.now();
      for (let call = 0; call < calls; call++) model.explain(graph);
      return (1000 * (performance.now() - start)) / calls;
    });
    console.log(
      `mutag-gin3, ${typed.nodes} nodes, ${form}: median ${median(times)?.toFixed(1)} µs`,
    );
  }
}

await timeCalls();
await timeEdits(false);
await timeEdits(true);
