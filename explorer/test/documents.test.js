// The user's work is kept: their document, their history, and both across a reload.

import assert from "node:assert/strict";
import { randomInt, randomLcg } from "d3-random";
import { repository } from "./browser.js";
import { explained, file, inEachBrowser, model } from "./user.js";

const RICH = `{
 "multigraph": true, "graph": {"smiles": "C=CO", "limit": Infinity}, "results": ["my own"],
 "nodes": [
  {"id": 1234567890123456789, "label": 0, "charge": -1.50, "pos": [0, 1e3], "gt": "yes"},
  {"id": 1234567890123456788, "label": 0, "charge": NaN, "gt": "no"},
  {"id": "é", "label": 2, "charge": 0}
 ],
 "links": [
  {"source": 1234567890123456789, "target": 1234567890123456788, "label": 1, "weight": 0.10},
  {"source": 1234567890123456789, "target": 1234567890123456788, "label": 2, "weight": 7},
  {"source": 1234567890123456788, "target": "é", "label": 1, "weight": 1}
 ]
}`;
const withoutResults = (text) =>
  text.replace(/, "(graphcam_)?results": \[\{"model".*\]/, "").trim();

inEachBrowser(
  "Save JSON gives the user's document back, with only the edits changed",
  async (start) => {
    const user = await start();
    await user.open(model("mutag-gine3"), file("rich.json", RICH));
    assert.equal(await user.size(), "Graph of 3 nodes and 3 edges");
    const { name, text } = await user.save("json");
    assert.equal(withoutResults(text), RICH);
    assert.equal(name, "rich-explained.json");
    assert.match(text, /"graphcam_results": \[\{"model":"mutag-gine3"/);

    await user.pick("é");
    await user.choose("#fields select", "1");
    await user.click("#add");
    const edited = RICH.replace(
      '"label": 2, "charge": 0}',
      '"label": 1, "charge": 0},\n  {"id": 1234567890123456790, "label": 1}',
    ).replace(
      '"weight": 1}',
      '"weight": 1},\n  {"source": "é", "target": 1234567890123456790, "label": 1}',
    );
    const saved = (await user.save("json")).text;
    assert.equal(withoutResults(saved), edited);

    // Saved again, it has one set of results.
    await user.open(file("again.json", saved));
    assert.equal(withoutResults((await user.save("json")).text), edited);
  },
);

inEachBrowser("edges that count the nodes keep their meaning when one goes", async (start) => {
  const user = await start();
  const nodes = ["a", "b", "c", "d"].map((name) => ({ name, group: name }));
  const links = [
    { source: 0, target: 1 },
    { source: 2, target: 3, value: 9 },
  ];
  await user.open(file("d3.json", { nodes, links }));
  await user.pick("a");
  await user.press("Delete");
  const saved = JSON.parse((await user.save("json")).text);
  assert.deepEqual(
    saved.nodes,
    nodes.slice(1).map((node) => ({ ...node, id: node.name })),
  );
  assert.deepEqual(saved.links, [{ source: "c", target: "d", value: 9 }]);
});

inEachBrowser("places belong to the history, with dragging and Tidy", async (start) => {
  const user = await start();
  const opening = await user.places();
  await user.pick(18);
  await user.press("Delete", "n", "Control+z", "Control+z");
  assert.deepEqual(await user.places(), opening);

  await user.drag(4, 30, -70);
  const dragged = await user.places();
  assert.equal(dragged.filter((place) => !opening.includes(place)).length, 1);
  await user.click("#tidy");
  assert.deepEqual(await user.places(), opening);
  await user.click("#undo");
  assert.deepEqual(await user.places(), dragged);
  await user.click("#undo");
  assert.deepEqual(await user.places(), opening);
  assert.equal(await user.attribute("#undo", "aria-disabled"), "true");
});

inEachBrowser(
  "after random edits are all undone, the file and the picture are as they were",
  async (start) => {
    const user = await start();
    const state = async () => [
      (await user.save("json")).text,
      (await user.save("svg")).text,
      await user.places(),
    ];
    const weighted = {
      directed: true,
      nodes: [5, 6, 7, 8],
      edges: [
        [5, 6, 0.5],
        [6, 5, 2],
        [7, 7, 1],
        [6, 8, 1],
      ],
    };
    const sheets = [
      [model("mutag-gin3"), () => user.choose("#graph", "Paracetamol")],
      [
        model("mutag-gine3"),
        () => user.open(model("mutag-gine3"), file("rich.json", RICH.replace(/"results".*/, ""))),
      ],
      [model("ba2grid-gcn3"), () => user.open(model("ba2grid-gcn3"), file("lists.json", weighted))],
    ];
    const moves = [
      ["n"],
      ["n"],
      ["Delete"],
      ["l"],
      ["t"],
      ["b", "Delete"],
      ["b", "l"],
      ["Shift+ArrowUp"],
      ["e", "PageUp", "PageUp", "Enter"],
      ["Control+z"],
    ];
    for (const [seed, [path, show]] of sheets.entries()) {
      const below = (end) => randomInt.source(random)(end)();
      const random = randomLcg(seed + 1);
      await show();
      const before = await state();
      await user.focus(".graph");
      for (let step = 0; step < 25; step++) {
        await user.press(...Array(1 + below(3)).fill("PageDown"), ...moves[below(moves.length)]);
        const places = await user.places();
        if (step % 8 === 0 && places.length > 0)
          await user.drag(places[below(places.length)].split(" ")[0], 20, 15);
        await user.focus(".graph");
      }
      await user.press("Escape", "n");
      const after = await state();
      assert.notEqual(after[0], before[0]);
      await user.agreesWithHost(path);
      for (const [button, expected] of [
        ["#undo", before],
        ["#redo", after],
      ]) {
        await user.page.$eval(button, (button) => {
          while (button.ariaDisabled === "false") button.click();
        });
        assert.deepEqual(await state(), expected, `${button} with seed ${seed + 1}`);
      }
    }
  },
);

inEachBrowser("a reload keeps files, edits and their history", async (start) => {
  const user = await start();
  const water = {
    nodes: [
      { id: 1, label: "O" },
      { id: 2, label: "C" },
    ],
    edges: [[1, 2]],
  };
  await user.open(repository("runtime/testdata/tiny.gcam"), file("pair.json", water));
  await user.pick(2);
  await user.press("n");
  const before = [await user.save("json"), await user.places(), await user.models()];
  const asks = () =>
    user.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  assert.equal(await asks(), false, "all is saved");
  await user.press("n");
  assert.equal(await asks(), true, "closing the tab would lose an edit");

  await user.page.reload();
  await user.sees("#problem", /Your edits are still here/);
  await user.click("#problem button");
  await user.click("#undo");
  assert.deepEqual([await user.save("json"), await user.places(), await user.models()], before);
});

inEachBrowser("a saved example reopens under its own model", async (start) => {
  let user = await start();
  const saved = [];
  for (const name of ["Paracetamol", "Aspirin"]) {
    await user.choose("#graph", name);
    if (name === "Paracetamol") await user.choose(".model", "mutag-gat3");
    saved.push([(await user.save("json")).text, await user.models(), await user.texts(".verdict")]);
  }
  user = await start();
  for (const [text, models, verdicts] of saved) {
    await user.open(file("example.json", text));
    assert.deepEqual([await user.models(), await user.texts(".verdict")], [models, verdicts]);
  }
  assert.equal(await user.page.$eval("#smiles", (field) => field.value), "CC(=O)Oc1ccccc1C(=O)O");
  const host = explained(model("esol-gine3"), file("aspirin.json", saved[1][0]));
  assert.deepEqual(host.cam, (await user.result()).cam);

  // Without results, it gets an example that reads its labels.
  await user.choose("#graph", "Tree alone");
  await user.open(file("bare.json", withoutResults(saved[0][0])));
  assert.deepEqual(await user.models(), ["mutag-gin3"]);
  assert.match(await user.text("#intro"), /mutag-gin3 is an example model, trained on MUTAG/);
});
