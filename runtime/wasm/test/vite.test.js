// The packed package in a new Vite project that has no configuration.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { BROWSERS, launch } from "../../../explorer/test/browser.js";

const repository = (path) => join(import.meta.dirname, "../../..", path);
const GOLDEN = repository("tests/golden/molecules");
const scores = readFileSync(join(GOLDEN, "scores.csv"), "utf8").split("\n")[1].split(",");

const MAIN = `
import { Model } from "graphcam";
import { SmilesReader } from "graphcam/molecules";

async function score() {
  const model = await Model.load(await (await fetch("/model.gcam")).arrayBuffer());
  const reader = await SmilesReader.load();
  return model.explain(reader.read(${JSON.stringify(scores[0])}, model)).probabilities[1];
}
score().catch(String).then((found) => (window.found = found));
`;

const folder = mkdtempSync(join(tmpdir(), "graphcam-"));
const npm = (cwd, ...words) =>
  execFileSync("npm", [...words, "--ignore-scripts", "--no-audit", "--loglevel=error"], {
    cwd,
    encoding: "utf8",
  }).trim();
const versions = join(folder, "versions");
cpSync(join(import.meta.dirname, "vite"), versions, { recursive: true });
npm(versions, "ci", "--prefer-offline");
const tarball = join(folder, npm(folder, "pack", repository("target/firmware/wasm")));
const browsers = await Promise.all(BROWSERS.map((name) => launch(name)));
after(async () => {
  for (const browser of browsers) await browser.close();
  rmSync(folder, { recursive: true });
});

/** What the project's page finds in each browser, under one of Vite's servers. */
async function foundUnder(vite, command, cwd) {
  const server = spawn(process.execPath, [vite, command, "--host", "127.0.0.1"], {
    cwd,
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  try {
    // Vite takes the first port that is free, and prints it.
    for await (const line of createInterface(server.stdout)) {
      const [url] = /http:\S+/.exec(line) ?? [];
      if (!url) continue;
      const found = [];
      for (const browser of browsers) {
        const page = await browser.newPage();
        await page.goto(url);
        await page.waitForFunction(() => "found" in window);
        found.push(await page.evaluate(() => window.found));
        await page.close();
      }
      return found;
    }
    assert.fail(`vite ${command} ended without serving`);
  } finally {
    server.kill();
    await ended;
  }
}

const { devDependencies } = JSON.parse(readFileSync(join(versions, "package.json"), "utf8"));
for (const name of Object.keys(devDependencies)) {
  test(`${name} runs a model on a SMILES string, in development and in a build`, async () => {
    const vite = join(versions, "node_modules", name, "bin/vite.js");
    const cwd = join(folder, name);
    cpSync(join(GOLDEN, "aromatic.gcam"), join(cwd, "public/model.gcam"));
    writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
    writeFileSync(join(cwd, "index.html"), '<script type="module" src="/main.js"></script>');
    writeFileSync(join(cwd, "main.js"), MAIN);
    npm(cwd, "install", "--offline", tarball);

    const expected = BROWSERS.map(() => Math.fround(Number(scores.at(-2))));
    assert.deepEqual(await foundUnder(vite, "dev", cwd), expected);
    // Pre-bundling is what parts the scripts from their WebAssembly files.
    assert.ok(existsSync(join(cwd, "node_modules/.vite/deps/graphcam.js")));
    execFileSync(process.execPath, [vite, "build"], { cwd });
    assert.deepEqual(await foundUnder(vite, "preview", cwd), expected);
  });
}
