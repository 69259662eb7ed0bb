// A person at the explorer, in each browser. Any console error or request for the network fails a test.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { BROWSERS, EXPLORER, graphcam, launch, repository } from "./browser.js";

export const PHONE = { width: 390, height: 760, hasTouch: true };
const DESK = { width: 1280, height: 900 };

const folder = mkdtempSync(join(tmpdir(), "graphcam-"));
const browsers = {};
after(async () => {
  for (const browser of Object.values(browsers)) await (await browser).close();
  rmSync(folder, { recursive: true });
});

export const model = (name) => repository(`models/${name}.gcam`);

/** Writes a file for the test, and gives its path. */
export function file(name, contents = "") {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents.constructor === Object ? JSON.stringify(contents) : contents);
  return path;
}

/** The address of the page that `graphcam explore` writes. */
export function explore(...words) {
  const out = join(folder, "page.html");
  graphcam("explore", ...words, "--out", out, "--force");
  return pathToFileURL(out).href;
}

/** What `graphcam explain --json` says of one graph. */
export const explained = (...words) => JSON.parse(graphcam("explain", ...words, "--json"));

/** `body` gets a function that opens the page, and gives its user. */
export function inEachBrowser(title, body) {
  for (const name of BROWSERS) {
    test(`${title} (${name})`, async (t) => {
      const faults = [];
      await body(async ({ url = EXPLORER, viewport = DESK } = {}) => {
        const page = await (await (browsers[name] ??= launch(name))).newPage();
        t.after(() => page.close());
        page.on("console", (message) => faults.push(message.text()));
        page.on("pageerror", (error) => faults.push(error.stack));
        page.on("request", (it) => /^(file|blob|data):/.test(it.url()) || faults.push(it.url()));
        page.on("dialog", (dialog) => dialog.accept().catch(() => {}));
        await page.setViewport(viewport);
        await page.goto(url);
        await page.waitForSelector("#graph option");
        return new User(page, name);
      });
      assert.deepEqual(faults, []);
    });
  }
}

class User {
  constructor(page, browser) {
    this.page = page;
    this.browser = browser;
  }

  /** Of the elements that are not hidden. */
  texts(selector) {
    return this.page.$$eval(selector, (all) =>
      all.filter((it) => !it.closest("[hidden]")).map((it) => it.textContent),
    );
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  attribute(selector, name) {
    return this.page.$eval(selector, (element, name) => element.getAttribute(name), name);
  }

  models() {
    return this.texts(".model option:checked");
  }

  size() {
    return this.attribute(".graph", "aria-label");
  }

  async sees(selector, pattern) {
    const matches = (selector, source) =>
      new RegExp(source, "s").test(document.querySelector(selector)?.textContent);
    await this.page
      .waitForFunction(matches, { timeout: 20_000, polling: 20 }, selector, pattern.source)
      .catch(async () => assert.match(await this.text(selector), pattern));
  }

  click(selector) {
    return this.page.click(selector);
  }

  focus(selector) {
    return this.page.$eval(selector, (element) => element.focus());
  }

  /** Each is a key, after any modifier and a plus. */
  async press(...chords) {
    for (const [key, modifier] of chords.map((chord) => chord.split("+").reverse())) {
      if (modifier) await this.page.keyboard.down(modifier);
      await this.page.keyboard.press(key);
      if (modifier) await this.page.keyboard.up(modifier);
    }
  }

  /** Replaces what a field holds. */
  async type(selector, text) {
    await this.focus(selector);
    await this.page.$eval(selector, (field) => field.select());
    await this.page.keyboard.type(text);
  }

  choose(selector, option) {
    return this.page.$eval(
      selector,
      (menu, option) => {
        menu.selectedIndex = [...menu.options].findIndex(({ text }) => text === option);
        if (menu.selectedIndex < 0) throw new Error(`there is no option ${option}`);
        menu.dispatchEvent(new Event("change", { bubbles: true }));
      },
      option,
    );
  }

  /** The middle of a node of the first picture, or of two, in the window. */
  at(...ids) {
    return this.page.$eval(
      ".graph",
      (svg, ids) => {
        svg.scrollIntoView({ block: "nearest" });
        const nodes = [...svg.querySelectorAll(".node")];
        const boxes = ids.map((id) =>
          nodes.find((it) => it.dataset.id === id).getBoundingClientRect(),
        );
        const mean = (of) => boxes.reduce((sum, box) => sum + of(box), 0) / boxes.length;
        return [mean((box) => box.x + box.width / 2), mean((box) => box.y + box.height / 2)].map(
          Math.round,
        );
      },
      ids.map(String),
    );
  }

  /** Clicks a node, or the edge between two. */
  async pick(...ids) {
    await this.page.mouse.click(...(await this.at(...ids)));
  }

  async drag(id, right, down) {
    const [x, y] = await this.at(id);
    const { mouse } = this.page;
    await mouse.move(x, y);
    await mouse.down();
    await mouse.move(x + right, y + down, { steps: 3 });
    await mouse.up();
  }

  /** Where the first picture has each node, whatever the zoom. */
  places() {
    return this.page.$$eval(".panel:first-child .node", (nodes) =>
      nodes
        .map((node) => ["data-id", "cx", "cy"].map((name) => node.getAttribute(name)).join(" "))
        .sort(),
    );
  }

  async open(...paths) {
    await (await this.page.$("#files")).uploadFile(...paths);
    await this.page.waitForFunction(() => document.querySelector("#files").value === "", {
      polling: 20,
    });
  }

  /** The name and the text of the file that the button for "json" or "svg" gives. */
  save(kind) {
    return this.page.evaluate(async (kind) => {
      const [{ createObjectURL }, { click }] = [URL, HTMLAnchorElement.prototype];
      const saved = {};
      URL.createObjectURL = (blob) => createObjectURL((saved.blob = blob));
      HTMLAnchorElement.prototype.click = function () {
        saved.name = this.download;
      };
      document.querySelector(`#save-${kind}`).click();
      [URL.createObjectURL, HTMLAnchorElement.prototype.click] = [createObjectURL, click];
      return { name: saved.name, text: await saved.blob.text() };
    }, kind);
  }

  /** The saved results of the first model. */
  async result() {
    return JSON.parse((await this.save("json")).text.replace(/-?\b(NaN|Infinity)\b/g, "null"))
      .results[0];
  }

  /** The command line must find, in the saved graph, the result that was saved with it. */
  async agreesWithHost(path, ...flags) {
    const { text } = await this.save("json");
    assertSameResult(await this.result(), explained(path, file("saved.json", text), ...flags));
  }
}

export function assertSameResult(page, host, message) {
  const keys = [
    "nodes",
    "class",
    "classes",
    "logits",
    "probabilities",
    "cam",
    "contrast",
    "scores",
  ];
  assert.ok(host.logits, message);
  const [ours, theirs] = [page, host].map((result) => keys.map((key) => result?.[key]));
  assert.deepEqual(ours, theirs, message);
}
