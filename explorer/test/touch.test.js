// On a phone.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { inEachBrowser, PHONE } from "./user.js";

/** Each finger goes from one point to another, after resting for so many milliseconds. */
async function swipe({ page }, fingers, rest = 0) {
  const touches = [];
  for (const [[x, y]] of fingers) touches.push(await page.touchscreen.touchStart(x, y));
  await setTimeout(rest);
  for (const share of [0.4, 0.7, 1]) {
    for (const [finger, [[x, y], [right, down]]] of fingers.entries()) {
      await touches[finger].move(x + share * right, y + share * down);
    }
  }
  for (const touch of touches) await touch.end();
}

const zoom = async (user) =>
  Number(/scale\((.*)\)/.exec(await user.attribute(".graph > g", "transform"))[1]);

inEachBrowser(
  "a scroll or a pinch that starts on a node leaves it, and holding drags it",
  async (start) => {
    const user = await start({ viewport: PHONE });
    const opening = await user.places();
    const [from, scrolled] = [await user.at(14), await user.page.evaluate(() => scrollY)];
    await swipe(user, [[from, [0, -90]]]);
    // Firefox gives simulated touches to the page alone, and not to its own scrolling.
    if (user.browser === "Chromium")
      assert.ok((await user.page.evaluate(() => scrollY)) > scrolled + 40);
    assert.deepEqual(await user.places(), opening);

    await user.page.reload();
    await user.sees("#status", /19 nodes/);
    const before = await zoom(user);
    await swipe(
      user,
      [
        [await user.at(14), [-40, 0]],
        [await user.at(1), [40, 0]],
      ],
      500,
    );
    assert.ok((await zoom(user)) > 1.3 * before);
    assert.deepEqual(await user.places(), opening);
    assert.equal(await user.attribute("#undo", "aria-disabled"), "true");

    await swipe(user, [[await user.at(4), [0, -50]]], 700);
    const moved = (await user.places()).filter((place) => !opening.includes(place));
    assert.deepEqual(
      moved.map((place) => place.split(" ")[0]),
      ["4"],
    );
  },
);

inEachBrowser("a fingertip selects each edge and each node, and edits", async (start) => {
  const user = await start({ viewport: PHONE });
  const { nodes, edges } = JSON.parse((await user.save("json")).text);
  const tap = async (...ids) => {
    const [x, y] = await user.at(...ids);
    // A little off, as fingers are.
    await user.page.touchscreen.tap(x + 2, y - 2);
    return user.text("#status");
  };
  for (const { source, target } of edges)
    assert.equal(await tap(source, target), `Edge ${source}–${target}`);
  for (const { id } of nodes) assert.match(await tap(id), new RegExp(`^Node ${id},`));
  await tap(5);
  await user.click("#connect");
  await tap(6);
  assert.equal(await user.size(), "Graph of 19 nodes and 23 edges");
});

inEachBrowser(
  "both verdicts stay in view, letters can be read, and Help speaks of fingers",
  async (start) => {
    const user = await start({ viewport: PHONE });
    const { page } = user;
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const verdicts = await user.texts(".verdict");
    for (const panel of await page.$$(".graph")) {
      await panel.evaluate((svg) => svg.scrollIntoView({ block: "center" }));
      const seen = await page.$$eval("#verdicts b", (all) =>
        all.map((it) => {
          const { x, y, height } = it.getBoundingClientRect();
          return document.elementFromPoint(x + 2, y + height / 2)?.textContent;
        }),
      );
      assert.deepEqual(seen, verdicts);
    }

    for (const name of ["Chloramphenicol", "Nitrofurazone", "Ibuprofen"]) {
      await user.choose("#graph", name);
      const pixels = await page.$eval(
        ":is(.names, .formula) text",
        (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a,
      );
      assert.ok(pixels >= 10.5, `${name}: ${pixels}`);
    }

    await user.click("#help");
    const help = await page.$eval("dialog", (dialog) => dialog.innerText);
    assert.match(help, /hold it, then drag/);
    assert.doesNotMatch(help, /click/);
  },
);
