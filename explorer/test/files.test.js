// The page reads what the command line reads.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { graphcam, largeGraph, repository } from "./browser.js";
import { assertSameResult, explained, explore, file, inEachBrowser, model } from "./user.js";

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

const CASES = JSON.parse(
  readFileSync(repository("tests/samples/node-link-cases.json"), "utf8"),
).map(({ name, model, json }, number) => {
  const paths = [repository(model), file(`case-${number}.json`, json)];
  try {
    return { name, paths, host: explained(...paths) };
  } catch (error) {
    assert.equal(error.status, 2, name);
    return { name, paths };
  }
});

inEachBrowser(
  "each case of node-link JSON gives the host's result, or is refused as there",
  async (start) => {
    const user = await start();
    for (const { name, paths, host } of CASES) {
      await user.open(...paths);
      const refusal = (await user.text("#problem p")) ?? (await user.text(".failure"));
      assert.equal(refusal === undefined, host !== undefined, `${name}: ${refusal}`);
      if (host) assertSameResult(await user.result(), host, name);
    }
  },
);

inEachBrowser("a model's own keys are read, and those of the options", async (start) => {
  const chain = (...elements) =>
    JSON.stringify({
      graph: { label: elements.includes("O") ? "polar" : "inert" },
      nodes: elements.map((element, id) => ({ id, element, label: `atom ${id}` })),
      edges: elements.slice(1).map((_, id) => [id, id + 1]),
    });
  const lines = ["CCO", "CCC", "OCC", "CC", "COC", "CCCC", "OCO", "CCCCC", "CO", "C"].map((it) =>
    chain(...it),
  );
  const [data, trained] = [file("own.jsonl", lines.join("\n")), file("own.gcam")];
  graphcam(
    "train",
    data,
    "--node-label",
    "element",
    "--arch",
    "gesn",
    "--layers",
    "1",
    "--out",
    trained,
    "--force",
  );
  const user = await start();
  await user.open(data);
  await user.open(trained);
  assertSameResult(
    await user.result(),
    explained(trained, data, "--graph", "0", "--node-label", "element"),
  );
  await user.pick(0);
  await user.choose("#fields select", "O");
  assert.deepEqual(JSON.parse((await user.save("json")).text).nodes[0], {
    id: 0,
    element: "O",
    label: "atom 0",
  });
  await user.agreesWithHost(trained);

  await user.open(TINY, data);
  assert.match(await user.text(".failure"), /node 0 has the label "atom 0"/);
  await user.click("#reading summary");
  await user.type("#options", "--node-lable element\n");
  await user.sees("#problem", /unexpected argument '--node-lable'/);
  await user.type("#options", "--node-label element\n");
  assertSameResult(
    await user.result(),
    explained(TINY, data, "--graph", "0", "--node-label", "element"),
  );
});

inEachBrowser("GraphML and tables open, and keep their other columns", async (start) => {
  const user = await start();
  const graphml = file(
    "g.graphml",
    `<graphml><key id="l" for="node" attr.name="label"/><key id="n" for="edge" attr.name="note"/>
     <graph edgedefault="undirected"><node id="a"><data key="l">C</data></node>
     <node id="b"><data key="l">O</data></node><edge source="a" target="b"><data key="n">007</data></edge></graph></graphml>`,
  );
  await user.open(TINY, graphml);
  assertSameResult(await user.result(), explained(TINY, graphml));
  assert.deepEqual(JSON.parse((await user.save("json")).text).edges, [
    { source: "a", target: "b", note: "007" },
  ]);

  const tables = [
    file("t/edges.csv", "source;target;km\na;b;1,5\nb;c;2\n"),
    file("t/nodes.csv", "id;label;town\na;C;Köln\nb;O;Bonn\nc;C;Ulm\n"),
  ];
  await user.open(...tables);
  assertSameResult(await user.result(), explained(TINY, tables[0], "--node-table", tables[1]));
  const { nodes, edges } = JSON.parse((await user.save("json")).text);
  assert.deepEqual(
    [nodes[0], edges[0]],
    [
      { id: "a", label: "C", town: "Köln" },
      { source: "a", target: "b", km: 1.5 },
    ],
  );

  const molecules = file(
    "library.csv",
    "name,smiles\nethanol,CCO\nbroken,C1CC\nphenol,Oc1ccccc1\n",
  );
  await user.open(molecules);
  await user.click("#next");
  assertSameResult(await user.result(), explained(model("esol-gine3"), molecules, "--graph", "2"));
  assert.match((await user.texts("#notes li")).join(), /C1CC/);
});

inEachBrowser("bad files get a message, and the page goes on", async (start) => {
  const user = await start();
  const before = await user.texts(".sum");
  const bytes = readFileSync(TINY);
  const cases = [
    [file("bad.gcam", bytes.with(50, bytes[50] ^ 1)), /bad.gcam: the model is damaged/],
    [file("cut.gcam", bytes.subarray(0, 60)), /cut.gcam: the model is truncated/],
    [file("cut.json", '{"nodes": ['), /cut.json:1: not valid JSON.*cut short/],
    [file("b.jsonl", '{"nodes": [], "edges": []}\n\n{}'), /b.jsonl:3: a graph needs "nodes"/],
    [file("d.json", "\n"), /d.json: it is empty/],
    [file("photo.png", Buffer.from([0x89, 0x50, 0, 0, 0, 1])), /photo.png: it is not text/],
  ];
  for (const [path, message] of cases) {
    await user.open(path);
    assert.match(await user.text("#problem p"), message);
  }
  await user.click("#problem button");
  assert.deepEqual(await user.texts(".sum"), before);
});

inEachBrowser("dropped files are shown, and a node named <script> stays text", async (start) => {
  const user = await start();
  const windows = Buffer.from(`\uFEFF${JSON.stringify(CARBON_MONOXIDE, null, 1)}\r\n`, "utf16le");
  await user.page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      files.forEach(([name, bytes]) =>
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name)),
      );
      document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    [
      ["tiny.gcam", [...readFileSync(TINY)]],
      ["<script>.json", [...windows]],
    ],
  );
  await user.sees(".verdict", /^reactive, /);
  assert.deepEqual(await user.texts(".ranking .name"), [`${SCRIPT} · O`, "<script> · C"]);
  await user.page.mouse.move(...(await user.at("<script>")));
  assert.match(await user.text("#tooltip"), /^Node <script>, C/);

  const picture = await user.page.evaluate(
    (text) => {
      const svg = new DOMParser().parseFromString(text, "image/svg+xml");
      const count = (selector) => svg.querySelectorAll(selector).length;
      return [svg.title, count("circle.node"), count("script, parsererror"), count("rect") > 40];
    },
    (await user.save("svg")).text,
  );
  assert.deepEqual(picture, [CARBON_MONOXIDE.graph.name, 2, 0, true]);
});

inEachBrowser(
  "graphcam explore writes a page that holds just the user's models and graphs",
  async (start) => {
    const nodes = CARBON_MONOXIDE.nodes.map((node, toxic) => ({ ...node, toxic }));
    const twins = {
      nodes: [
        { id: 1, label: "C" },
        { id: "1", label: "O" },
      ],
      edges: [[1, "1"]],
    };
    const data = file(
      "own.jsonl",
      [{ ...CARBON_MONOXIDE, nodes }, twins].map((it) => JSON.stringify(it)).join("\n"),
    );
    const user = await start({
      url: explore(TINY, "--data", data, "--note", SCRIPT, "--node-mask", "toxic"),
    });
    assert.deepEqual(await user.texts(".model option"), ["tiny"]);
    assert.deepEqual(await user.texts(".plausibilities .row"), ["toxic1.00", "Degreen/a"]);
    assert.equal(await user.text("#note"), SCRIPT);
    assert.equal(await user.text("#graph option"), `graph 0 (${CARBON_MONOXIDE.graph.name})`);
    await user.click("#next");
    assert.deepEqual(await user.texts(".ranking .name"), ['"1" · O', "1 · C"]);
    assertSameResult(await user.result(), explained(TINY, data, "--graph", "1"));
  },
);

inEachBrowser(
  "a graph too large to draw is still explained, and an empty one can grow",
  async (start) => {
    const user = await start();
    await user.open(file("large.json", largeGraph(5000)));
    assert.match(await user.text(".failure"), /This graph has 5,000 nodes/);
    assert.equal((await user.texts(".ranking .name"))[20], "4,960 more");
    await user.open(TINY, file("empty.json", { nodes: [], edges: [] }));
    await user.click("#add");
    await user.click("#add");
    assert.equal(await user.size(), "Graph of 2 nodes and 1 edge");
    await user.agreesWithHost(TINY);
  },
);
