// The mouse, the keyboard and the menus.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { largeGraph, repository } from "./browser.js";
import { explore, file, inEachBrowser, model } from "./user.js";

inEachBrowser(
  "every example shows with its own models, and every model with its own examples",
  async (start) => {
    const user = await start();
    const faults = await user.page.evaluate(() => {
      const found = [];
      for (const menu of document.querySelectorAll("#graph, .panel:first-child .model")) {
        for (let index = 0; index < menu.length; index++) {
          menu.selectedIndex = index;
          menu.dispatchEvent(new Event("change"));
          const shown = document.querySelectorAll("#graph, .panel:not([hidden]) .model");
          const shelves = new Set(
            [...shown].map((menu) => menu.selectedOptions[0].parentNode.label),
          );
          const failure = document.querySelector(
            ".panel:not([hidden]) .failure:not([hidden]), #problem:not([hidden])",
          );
          if (failure || shelves.size > 1) found.push(menu.value);
        }
      }
      return found;
    });
    assert.deepEqual(faults, []);
  },
);

inEachBrowser("the mouse edits a graph", async (start) => {
  const user = await start();
  const { keyboard, mouse } = user.page;
  await user.pick(14);
  await user.click("#delete");
  assert.equal(await user.size(), "Graph of 18 nodes and 18 edges");
  await user.pick(5);
  await user.click("#add");
  await keyboard.down("Shift");
  await user.pick(6);
  await keyboard.up("Shift");
  await user.click("#connect");
  await user.pick(2);
  assert.equal(await user.size(), "Graph of 19 nodes and 19 edges");
  await user.pick(4, 17);
  await user.click("#delete");
  const [x, y] = await user.at(4);
  await mouse.click(x, y - 80, { count: 2 });
  assert.equal(await user.size(), "Graph of 20 nodes and 18 edges");
  await user.agreesWithHost(model("ba2grid-gin3"));
});

inEachBrowser("the keyboard alone changes atoms and bonds", async (start) => {
  const user = await start();
  await user.choose("#graph", "Paracetamol");
  await user.choose(".model", "mutag-gine3");
  await user.focus(".model");
  await user.press("Tab", "PageDown", "n", "l");
  assert.equal(await user.size(), "Graph of 12 nodes and 12 edges");
  await user.choose("#fields select", "Br");
  assert.match(await user.text("#status"), /^Node 11, Br, degree 1; mutag-gine3/);
  await user.press("b");
  await user.choose("#fields select", "single");
  const single = await user.text(".sum");
  await user.press("l");
  assert.equal(await user.text("#fields option:checked"), "double");
  assert.notEqual(await user.text(".sum"), single);
  await user.agreesWithHost(model("mutag-gine3"));
  await user.press("?");
  assert.match(await user.text("dialog[open]"), /d3-force.*Mike Bostock.*encoding_rs/s);
});

inEachBrowser(
  "numbers are edited under their own keys, and a slip changes nothing",
  async (start) => {
    const user = await start();
    const sensors = repository("runtime/testdata/tiny-sensors.gcam");
    const nodes = ["hip", "knee"].map((id) => ({ id, az: 1, ay: 0.5, ax: 0 }));
    await user.open(sensors, file("leg.json", { nodes, edges: [["hip", "knee"]] }));
    await user.pick("knee");
    await user.type("#fields label:nth-child(2) input", "0.25\n");
    await user.type("#fields input", "1 2\n");
    assert.match(await user.text("#problem p"), /"ax" needs 1 number/);
    assert.deepEqual(JSON.parse((await user.save("json")).text).nodes, [
      nodes[0],
      { ...nodes[1], ay: 0.25 },
    ]);
    await user.agreesWithHost(sensors);
  },
);

inEachBrowser(
  "Delete works from the ranking, and takes the edge that is being parted",
  async (start) => {
    const user = await start();
    await user.click(".ranking button");
    await user.press("Delete");
    assert.equal(await user.size(), "Graph of 18 nodes and 18 edges");
    await user.press("Control+z");

    await user.pick(4);
    await user.press("e", "Delete");
    assert.equal(await user.size(), "Graph of 19 nodes and 22 edges");
    await user.press("ArrowLeft", "Delete");
    assert.match(await user.text(".change"), /^Removed edge 4–17/);
    assert.equal(await user.size(), "Graph of 19 nodes and 21 edges");
  },
);

inEachBrowser("the ranking follows the selection", async (start) => {
  const user = await start();
  const current = () =>
    user.page.$$eval(".ranking [aria-current=true]", (rows) =>
      rows.map((row) => {
        const [own, list] = [row, row.closest("ol")].map((it) => it.getBoundingClientRect());
        return own.top > list.top - 1 && own.bottom < list.bottom + 1 && row.firstChild.textContent;
      }),
    );
  await user.pick(6);
  assert.deepEqual(await current(), ["node 6", "node 6"]);
  await user.open(file("large.json", largeGraph(80)));
  await user.focus(".graph");
  await user.press(...Array(30).fill("PageDown"));
  const name = (await user.text("#status")).split(",")[0].toLowerCase();
  assert.deepEqual(await current(), [name, name]);
});

inEachBrowser("Compare keeps its model and its state, and leaves the note alone", async (start) => {
  let user = await start();
  await user.choose(".panel:last-child .model", "ba2grid-gesn");
  await user.click("#compare");
  for (const graph of ["Caffeine", "Tree alone"]) {
    await user.choose("#graph", graph);
    assert.equal((await user.models()).length, 1);
  }
  await user.click("#compare");
  assert.deepEqual(await user.models(), ["ba2grid-gin3", "ba2grid-gesn"]);

  const models = [model("ba2grid-gin1"), model("ba2grid-nodes")];
  user = await start({
    url: explore(...models, "--data", "ba2grid", "--limit", "2", "--note", "Look!"),
  });
  await user.click("#compare");
  assert.deepEqual([await user.models(), await user.text("#note")], [["ba2grid-gin1"], "Look!"]);
});

inEachBrowser("two files of one name are told apart", async (start) => {
  const user = await start();
  const paths = ["gin1", "gcn3"].map((name) =>
    file(`${name}/model.gcam`, readFileSync(model(`ba2grid-${name}`))),
  );
  for (const path of paths) await user.open(path);
  const [second, first] = await user.models();
  assert.match(`${first} ${second}`, /^model #\w+ model #\w+$/);
  assert.notEqual(first, second);
});

inEachBrowser(
  "a model that is opened before its graph leaves the layout as it was",
  async (start) => {
    const user = await start();
    const box = () => user.page.$eval(".graph", (svg) => svg.getBoundingClientRect().toJSON());
    const [before, places] = [await box(), await user.at(10)];
    await user.open(repository("runtime/testdata/tiny.gcam"));
    assert.match(
      await user.text(".failure"),
      /cannot read the graph: the model reads a label from each node/,
    );
    assert.deepEqual([await box(), await user.at(10)], [before, places]);
    await user.open(file("one.json", { nodes: [{ id: 0, label: "O" }], edges: [] }));
    assert.deepEqual([await user.models(), await user.texts(".failure")], [["tiny"], []]);
    await user.choose("#graph", "Tree alone");
    assert.deepEqual(await user.models(), ["ba2grid-gin3", "ba2grid-gin3-cured"]);
  },
);
