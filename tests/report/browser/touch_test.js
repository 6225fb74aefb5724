// A report on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findBar, isInSight, overflows, PHONE, viewOf, withPage } from "./tab.js";

/** @typedef {import("./tab.js").Tab} Tab */

/** @type {(name: string, file: string, check: (tab: Tab) => Promise<void>) => Promise<void>} */
const onPhone = (name, file, check) => test(name, () => withPage(file, check, PHONE));

/**
 * Slides fingers along a line, each from its first x to its second.
 * @param {Tab} tab
 * @param {number} y
 * @param {[number, number][]} fingers
 */
async function slide(tab, y, fingers) {
  const session = await tab.context().newCDPSession(tab);
  const steps = 6;
  for (let step = 0; step <= steps; ++step) {
    const touchPoints = fingers.map(([from, to], id) => ({ x: from + ((to - from) * step) / steps, y, id }));
    await session.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : "touchMove", touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await tab.evaluate(() => new Promise(requestAnimationFrame));
}

const decimals = async (/** @type {Tab} */ tab) =>
  /to \d+\.(\d+)/.exec(await tab.innerText("#times"))?.[1].length ?? 0;

onPhone("a tap gives a bar's whole name and times, which follow a pinch", "program.html", async (tab) => {
  await tab.locator("#run-0").scrollIntoViewIfNeeded();
  const kernel = await findBar(tab, 0, 1);
  const scrolled = await tab.evaluate(() => scrollY);
  await tab.touchscreen.tap(kernel.x, kernel.y);
  assert.equal(await tab.innerText("#details b"), `void add<${"T".repeat(400)}>(float*)`);
  assert.match(await tab.innerText("#times"), /^0\.120 ms, from /);
  assert.ok(await isInSight(tab, "#details"));
  assert.ok(await tab.$eval("#details-text", (text) => text.scrollHeight <= text.clientHeight));
  assert.ok(!(await overflows(tab)));

  const y = kernel.y - ((await tab.evaluate(() => scrollY)) - scrolled);
  const [home, coarse] = [await viewOf(tab), await decimals(tab)];
  await slide(tab, y, [[190, 130], [230, 290]]);
  const pinched = await viewOf(tab);
  assert.ok(Math.abs(home.length / pinched.length - 4) < 0.2, `${home.length} to ${pinched.length}`);
  assert.equal(await tab.evaluate(() => visualViewport?.scale), 1);
  await slide(tab, y, [[250, 150]]);
  assert.ok((await viewOf(tab)).start > pinched.start);
  for (let turn = 0; turn < 2; ++turn) await slide(tab, y, [[190, 130], [230, 290]]);
  assert.ok((await decimals(tab)) > coarse);
});

onPhone("a tap on a finding shows its words and its line under the timeline", "edge.html", async (tab) => {
  await tab.tap(".finding button");
  assert.ok(await isInSight(tab, "#run-0"));
  assert.match(await tab.innerText("#details"), /nothing makes it wait\s+48 +cudaMemcpyAsync/);
  await tab.tap("#next");
  assert.equal(await tab.innerText("#occurrence"), "1 of 8");
  await tab.tap("#other-picture");
  assert.ok(await isInSight(tab, "#graph .missing text"));
  await tab.tap("#close");
  await tab.tap(".finding a");
  assert.ok(await isInSight(tab, "#line-0-0-48"));
});

test("no page is wider than a phone", async () => {
  for (const name of ["lab", "hostile", "program", "class"]) {
    await withPage(`${name}.html`, async (tab) => assert.ok(!(await overflows(tab)), name), PHONE);
  }
});
