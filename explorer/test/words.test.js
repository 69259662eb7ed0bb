// What the page says follows from the results.

import assert from "node:assert/strict";
import { range } from "d3-array";
import { graphcam } from "./browser.js";
import { assertSameResult, explained, file, inEachBrowser, model } from "./user.js";

const numbers = (text) => text.match(/[+−]\d+\.\d+/g).map((it) => Number(it.replace("−", "-")));
const hue = async (user, side, id) => {
  const fill = await user.attribute(`.panel:nth-child(${side}) .node[data-id="${id}"]`, "fill");
  const [red, , blue] = fill.match(/\d+/g).map(Number);
  return red > blue ? "red" : "blue";
};

inEachBrowser(
  "it opens on a model that needs the grid, beside one that does not",
  async (start) => {
    const user = await start();
    assert.deepEqual(await user.models(), ["ba2grid-gin3", "ba2grid-gin3-cured"]);
    assert.match(
      await user.text("#summary"),
      /^Both say grid\. Without any one of the 12 edges .*gin3 still says grid, and .*cured changes its answer every time/,
    );

    await user.pick(13, 14);
    await user.press("Delete");
    assert.match(
      await user.text("#summary"),
      /^They disagree: ba2grid-gin3 says grid, and ba2grid-gin3-cured says no grid/,
    );
    await user.agreesWithHost(model("ba2grid-gin3"));

    await user.choose("#graph", "Triangles and no grid");
    assert.match(await user.text(".verdict"), /^grid, .*\(wrong: no grid\)/);
    await user.choose("#graph", "Tree with a grid, 2");
    await user.choose(".model", "ba2grid-gin1");
    assert.match(await user.text("#summary"), /best match Degree for ba2grid-gin1/);
  },
);

inEachBrowser("an edit shows its before and after, and a flip is announced", async (start) => {
  const user = await start();
  assert.deepEqual(await user.texts(".change"), []);
  await user.pick(13, 14);
  await user.press("Delete");
  const [steady, flipped] = await user.texts(".change");
  assert.match(
    steady,
    /^Removed edge 13–14: grid, 100.0% → grid, [\d.]+% \(margin \+12.6 → \+[\d.]+\)\.$/,
  );
  assert.match(
    flipped,
    /→ no grid, .*The prediction flipped\. Red now speaks for no grid, and blue for grid\.$/,
  );
  assert.match(await user.attribute(".ghosts", "d"), /^M[^M]+L[^M]+$/);
  await user.pick(14);
  assert.match(await user.text("#status"), /ba2grid-gin3: \+[\d.]+ \(was \+3\.96\d\)/);
  await user.click("#undo");
  assert.deepEqual(await user.texts(".change"), []);
});

inEachBrowser("colours are the contrast, the sum is shown, and rings are named", async (start) => {
  const user = await start();
  assert.match(
    await user.attribute(".legend", "aria-label"),
    /for no grid; for grid .*Rings mark ground truth: Motif/,
  );
  const rings = async () => (await user.attribute(".rings", "d")).split("M").length - 1;
  assert.equal(await rings(), 9);
  await user.click("#overlay label:last-child");
  assert.equal(await rings(), 8);
  assert.match(await user.attribute(".legend", "aria-label"), /Rings mark degree 3 or more/);
  assert.equal(await hue(user, 1, 14), "red");
  await user.choose("#class", "no grid");
  assert.equal(await hue(user, 1, 14), "blue");
  await user.choose("#class", "the answer");

  await user.choose("#graph", "1-Nitropyrene");
  assert.match(await user.text(".verdict"), /^mutagen, /);
  await user.choose("#graph", "Nitrofurazone");
  const host = explained(model("mutag-gin3"), file("saved.json", (await user.save("json")).text));
  const sum = await user.text(".sum");
  assert.match(sum, /^The margin of inactive over mutagen is .* bias, which decides\.$/);
  const expected = [
    host.margin,
    host.margin - host.contrast_offset,
    host.contrast_offset,
    Math.max(...host.contrast),
  ];
  const shown = numbers(`${sum} ${await user.text(".ranking .value")}`);
  expected.forEach((value, place) => assert.ok(Math.abs(value - shown[place]) < 0.006, sum));
});

inEachBrowser("a SMILES string is explained as it is typed", async (start) => {
  const user = await start();
  await user.type("#smiles", "Oc1cc");
  assert.match(await user.text("#typo"), /ring/);
  await user.page.keyboard.type("ccc1");
  assert.equal(await user.text("#typo"), undefined);
  const host = explained(model("esol-gine3"), "Oc1ccccc1");
  assertSameResult(await user.result(), host);
  assert.equal(await user.text(".verdict"), `log S = −${(-host.logits[0]).toPrecision(3)}`);
  assert.match((await user.texts(".formula text")).join(), /^(OH|HO)$/);

  await user.page.keyboard.type("I");
  assert.match(await user.text(".change"), /^From Oc1ccccc1: log S = −[\d.]+ → −[\d.]+\.$/);
  await user.type("#smiles", "C[Se]C");
  assert.match(await user.text(".caution"), /training never saw Se/);
  await user.choose("#graph", "Aspirin");
  await user.type("#smiles", "CC");
  await user.choose("#graph", "Aspirin");
  assert.equal(await user.size(), "Graph of 13 nodes and 13 edges");
});

inEachBrowser("the smallest change is the command line's, and can be applied", async (start) => {
  const user = await start();
  const path = file("grid.json", (await user.save("json")).text);
  const { removed } = explained(model("ba2grid-gin3"), path, "--counterfactual").counterfactual;
  await user.click(".seek");
  await user.sees(
    ".found",
    new RegExp(`^Without ${removed.length} edges \\(${removed[0].join("–")}.* it says no grid`),
  );
  assert.equal((await user.attribute(".crosses", "d")).split("M").length - 1, removed.length);
  await user.click(".apply");
  assert.match(await user.text(".verdict"), /^no grid/);
  assert.equal(await user.size(), `Graph of 19 nodes and ${22 - removed.length} edges`);

  await user.choose("#graph", "Ibuprofen");
  await user.type(".threshold input", "-2.5\n");
  const found = explained(
    model("esol-gine3"),
    "CC(C)Cc1ccc(cc1)C(C)C(=O)O",
    "--counterfactual",
    "--threshold=-2.5",
  );
  await user.sees(
    ".found",
    new RegExp(`it says log S = −${(-found.counterfactual.logits[0]).toPrecision(3)}`),
  );
});

inEachBrowser(
  "a node-level model colours by class, and explains the selected node",
  async (start) => {
    const user = await start();
    await user.choose(".model", "ba2grid-nodes");
    assert.equal(await user.text(".verdict"), "no grid: 10, grid: 9");
    const fills = await user.page.$$eval(".panel:first-child .node", (all) =>
      all.map((it) => it.getAttribute("fill")),
    );
    assert.deepEqual(fills, [...Array(10).fill(fills[0]), ...Array(9).fill(fills[18])]);
    assert.notEqual(fills[0], fills[18]);
    await user.pick(10);
    assert.match(await user.text(".verdict"), /^node 10: grid/);
    await user.agreesWithHost(model("ba2grid-nodes"), "--node", "10");
    await user.pick(14);
    await user.press("Delete");
    assert.match(await user.text(".change"), /^Deleted node 14: \d+ nodes? changed class/);
  },
);

inEachBrowser("labels and values are shown, of graphs and of nodes", async (start) => {
  const path = (size) => ({
    graph: { long: +(size > 5), even: +(size % 2 === 0) },
    nodes: range(size).map((id) => ({
      id,
      end: +(id % (size - 1) === 0),
      odd: id % 2,
      height: id / 3,
    })),
    edges: range(1, size).map((id) => [id - 1, id]),
  });
  const data = file(
    "paths.jsonl",
    range(2, 32)
      .map((n) => JSON.stringify(path(2 + (n % 8))))
      .join("\n"),
  );
  const kinds = [
    ["--target long,even", [], /^(long|even), [\d.]+%$/, /share \(CAM\): (long|even)/],
    [
      "--target end,odd --level node",
      ["--node", "0"],
      /^node 0: (end|odd), [\d.]+%$/,
      /probability of (end|odd); 0%; 100%/,
    ],
    [
      "--target height --level node",
      ["--node", "0"],
      /^node 0: height = −?[\d.]+$/,
      /Each node's height/,
    ],
  ];
  const user = await start();
  for (const [options, flags, verdict, legend] of kinds) {
    const trained = file("kind.gcam");
    graphcam(
      "train",
      data,
      ...`${options} --epochs 2 --hidden 4 --force`.split(" "),
      "--out",
      trained,
    );
    await user.open(trained, data);
    await user.pick(0);
    assert.match(await user.text(".verdict"), verdict);
    assert.match(await user.attribute(".legend", "aria-label"), legend);
    await user.agreesWithHost(trained, ...flags);
  }
});
