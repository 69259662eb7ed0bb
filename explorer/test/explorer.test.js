// The explorer as a person uses it. Any console error or request for the network fails a test.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { EXPLORER, graphcam, largeGraph, launch, repository } from "./browser.js";

const browser = await launch();
const folder = mkdtempSync(join(tmpdir(), "graphcam-"));
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

const TINY = repository("runtime/testdata/tiny.gcam");
const SCRIPT = "<script>console.error(1)</script>";
const CARBON_MONOXIDE = {
  nodes: [
    { id: "<script>", label: "C" },
    { id: SCRIPT, label: "O" },
  ],
  edges: [{ source: "<script>", target: SCRIPT }],
  graph: { name: `</script><!--${SCRIPT}` },
};

async function open(t, { url = EXPLORER, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => /^(file|blob):/.test(request.url()) || faults.push(request.url()),
  );
  t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(url);
  await node(page).first().waitFor();
  return page;
}

const node = (page, id) =>
  page.locator(".panel:first-child").locator(id === undefined ? ".node" : `.node[data-id="${id}"]`);
const texts = (page, selector) => page.locator(`.panel:visible ${selector}`).allTextContents();
const logits = (page) => texts(page, ".sum");
const size = (page) => page.locator(".graph").first().getAttribute("aria-label");
const click = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
const file = (name, contents) => ({ name, mimeType: "", buffer: Buffer.from(contents) });

async function save(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, button)]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return { path, text: readFileSync(path, "utf8") };
}

/** The host must find, in the saved graph, the result that was saved with it. */
async function assertHostAgrees(page, model) {
  const { path, text } = await save(page, "Save JSON");
  const host = JSON.parse(graphcam("explain", repository(`models/${model}.gcam`), path, "--json"));
  const saved = JSON.parse(text).results.find((result) => result.model === model);
  assert.deepEqual([saved.nodes, saved.class_name], [host.nodes, host.class_name]);
  assert.deepEqual(saved.cam.flat(), host.cam.flat().map(Math.fround));
}

test("it opens on two models that agree for different reasons", async (t) => {
  const page = await open(t);
  assert.deepEqual(await texts(page, ".model :checked"), ["ba2grid-gin1", "ba2grid-gin3"]);
  assert.deepEqual(await texts(page, ".verdict"), Array(2).fill("Class 1 (grid), correct"));
  assert.deepEqual(await texts(page, ".plausibilities .best .name"), ["Degree", "Motif"]);
  assert.match(await page.textContent("#intro"), /1-layer GIN.*3-layer GIN/);

  const rings = async () => (await page.getAttribute(".rings", "d")).split("M").length - 1;
  assert.equal(await rings(), 9);
  await page.getByLabel("Degree").check();
  assert.equal(await rings(), 8);

  const hue = async () => {
    const [red, , blue] = (await node(page, 1).getAttribute("fill")).match(/\d+/g).map(Number);
    return red > blue ? "red" : "blue";
  };
  assert.equal(await hue(), "red");
  await page.getByLabel("Explain").selectOption("class 0 (no grid)");
  assert.equal(await hue(), "blue");
  await node(page, 1).hover();
  assert.match(await page.innerText("#tooltip"), /^Node 1, degree 5\nba2grid-gin1: −\d/);
});

test("every example shows with its own models, and every model with its own examples", async (t) => {
  const page = await open(t);
  const faults = await page.evaluate(() => {
    const found = [];
    for (const menu of document.querySelectorAll("#graph, .panel:first-child .model")) {
      for (let index = 0; index < menu.length; index++) {
        menu.selectedIndex = index;
        menu.dispatchEvent(new Event("change"));
        const shown = document.querySelectorAll("#graph, .panel:not([hidden]) .model");
        const shelves = new Set([...shown].map((menu) => menu.selectedOptions[0].parentNode.label));
        const failure = document.querySelector(".panel:not([hidden]) .failure:not([hidden])");
        if (failure || shelves.size > 1) found.push(menu.value);
      }
    }
    return found;
  });
  assert.deepEqual(faults, []);
});

test("edits by pointer change the explanation, and undo takes them back", async (t) => {
  const page = await open(t);
  const before = await logits(page);
  await node(page, 14).click();
  await click(page, "Delete");
  assert.equal(await size(page), "Graph of 18 nodes and 18 edges");
  assert.notDeepEqual(await logits(page), before);
  await node(page, 5).click();
  await click(page, "Add node");
  await node(page, 6).click({ modifiers: ["Shift"] });
  await click(page, "Connect");
  await node(page, 2).click();
  assert.equal(await size(page), "Graph of 19 nodes and 19 edges");

  const [a, b] = [await node(page, 4).boundingBox(), await node(page, 17).boundingBox()];
  await page.mouse.click((a.x + b.x + a.width) / 2, (a.y + b.y + a.height) / 2);
  await click(page, "Delete");
  await page.dblclick(".graph", { position: { x: 250, y: 30 } });
  assert.equal(await size(page), "Graph of 20 nodes and 18 edges");
  await assertHostAgrees(page, "ba2grid-gin3");

  const edited = await logits(page);
  for (let edit = 0; edit < 6; edit++) await click(page, "Undo");
  assert.deepEqual(await logits(page), before);
  for (let edit = 0; edit < 6; edit++) await click(page, "Redo");
  assert.deepEqual(await logits(page), edited);

  await node(page, 4).dragTo(page.locator(".graph").first(), {
    targetPosition: { x: 300, y: 300 },
  });
  const places = page.locator('.node[data-id="4"]');
  const [left, right] = await places.evaluateAll((all) =>
    all.map((n) => n.getBoundingClientRect().y),
  );
  assert.ok(left === right && Math.abs(left - a.y) > 40);
});

test("the keyboard alone edits a molecule", async (t) => {
  const page = await open(t);
  await page.getByLabel("Graph", { exact: true }).selectOption("Paracetamol");
  const before = await logits(page);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.focus(".model");
  await press("Tab", "PageDown", "n");
  assert.equal(await size(page), "Graph of 12 nodes and 12 edges");
  const grown = await logits(page);
  await press("l");
  assert.notDeepEqual(await logits(page), grown);
  await page.getByLabel("Label").selectOption("Br");
  assert.match(await page.textContent("#status"), /^Node 11, Br, degree 1; mutag-gin3/);
  await assertHostAgrees(page, "mutag-gin3");

  await page.focus(".graph");
  await press("e", "ArrowLeft", "ArrowLeft", "ArrowUp", "Enter");
  assert.match(await size(page), /12 nodes and 1[13] edges/);
  await press("Delete");
  assert.match(await size(page), /11 nodes/);
  await press(...Array(5).fill("Control+z"));
  assert.deepEqual(await logits(page), before);
  await press("?");
  assert.match(await page.getByRole("dialog").textContent(), /d3-force.*Mike Bostock/s);
});

test("bad files get a message, and the page goes on", async (t) => {
  const page = await open(t);
  const before = await logits(page);
  const model = readFileSync(TINY);
  const cases = [
    [file("bad.gcam", model.with(50, model[50] ^ 1)), "bad.gcam: the model is damaged"],
    [file("cut.gcam", model.subarray(0, 60)), "cut.gcam: the model is truncated"],
    [file("cut.json", '{"nodes": ['), "cut.json: Unexpected end"],
    [file("a.json", '{"nodes": [], "edges": [[1, 2]]}'), "edge 0 names the node 1"],
    [
      file("b.jsonl", '{"nodes": [], "edges": []}\n\n{}'),
      'b.jsonl: line 3: it has no list "nodes"',
    ],
    [file("c.graphml", "<graphml/>"), "`graphcam explore` makes a page from any other format"],
    [file("d.json", "\n"), "it holds no graph"],
  ];
  for (const [bad, message] of cases) {
    await page.setInputFiles("#files", bad);
    await page.getByRole("alert").getByText(message).waitFor();
  }
  await click(page, "Dismiss");
  assert.deepEqual(await logits(page), before);
  await page.setInputFiles("#files", TINY);
  await page.getByText('This model cannot read the graph: node 0 has no "label"').waitFor();
});

test("dropped files are shown, and a node named <script> stays text", async (t) => {
  const page = await open(t);
  const windows = Buffer.from(`\uFEFF${JSON.stringify(CARBON_MONOXIDE, null, 1)}\r\n`, "utf16le");
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of files)
        transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [
      ["tiny.gcam", [...readFileSync(TINY)]],
      ["<script>.json", [...windows]],
    ],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await page.getByText("Class reactive", { exact: true }).waitFor();
  assert.deepEqual(await texts(page, ".ranking .name"), [`${SCRIPT} · O`, "<script> · C"]);
  assert.deepEqual(await texts(page, ".ranking .value"), ["+1.38", "−0.25"]);
  await node(page, "<script>").hover();
  assert.match(await page.innerText("#tooltip"), /^Node <script>, C/);

  const { text } = await save(page, "Save SVG");
  const picture = await page.evaluate((text) => {
    const svg = new DOMParser().parseFromString(text, "image/svg+xml");
    const count = (selector) => svg.querySelectorAll(selector).length;
    return [svg.title, count("circle.node"), count("script, parsererror"), count("rect") > 40];
  }, text);
  assert.deepEqual(picture, [CARBON_MONOXIDE.graph.name, 2, 0, true]);
});

test("graphcam explore writes a page that holds just the user's models and graphs", async (t) => {
  const [data, out] = [join(folder, "own.json"), join(folder, "own.html")];
  const nodes = CARBON_MONOXIDE.nodes.map((node, toxic) => ({ ...node, toxic }));
  writeFileSync(data, JSON.stringify({ ...CARBON_MONOXIDE, nodes }));
  graphcam("explore", TINY, "--data", data, "--out", out, "--note", SCRIPT, "--node-mask", "toxic");
  const page = await open(t, { url: pathToFileURL(out).href });
  assert.deepEqual(await texts(page, ".model option"), ["tiny"]);
  assert.deepEqual(await texts(page, ".ranking .value"), ["+1.38", "−0.25"]);
  assert.deepEqual(await texts(page, ".plausibilities .row"), ["toxic1.00", "Degreen/a"]);
  assert.equal(await page.textContent("#intro"), SCRIPT);
  assert.equal(await page.textContent("#graph"), `graph 0 (${CARBON_MONOXIDE.graph.name})`);
});

test("a graph too large to draw is still explained, and an empty one can grow", async (t) => {
  const page = await open(t);
  await page.setInputFiles("#files", largeGraph(5000));
  await page.getByText("This graph has 5,000 nodes").first().waitFor();
  assert.equal((await texts(page, ".ranking .name"))[20], "4,960 more");
  await page.setInputFiles("#files", file("empty.json", '{"nodes": [], "edges": []}'));
  await page.getByText("0 nodes, 0 edges").waitFor();
  await click(page, "Add node");
  assert.equal(await size(page), "Graph of 1 node and 0 edges");
});

test("it fits a phone, and is edited by touch", async (t) => {
  const page = await open(t, { viewport: { width: 360, height: 700 }, hasTouch: true });
  await node(page, 5).tap();
  await page.tap("#connect");
  await node(page, 6).tap();
  assert.equal(await size(page), "Graph of 19 nodes and 23 edges");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});
