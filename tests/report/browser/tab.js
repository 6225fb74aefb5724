// Opens the test pages as a reader would, and says what can be seen in them.
import assert from "node:assert/strict";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const browser = await launch();
after(() => browser.close());

/** @typedef {import("playwright-core").Page} Tab */

/** What a small laptop's browser leaves for the page. */
export const LAPTOP = { viewport: { width: 1280, height: 640 } };
export const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
const MONITOR = { viewport: { width: 1280, height: 1100 } };

/**
 * Runs `check` on the page, and fails if the page throws or asks for anything.
 * @param {string} name
 * @param {(tab: Tab) => Promise<void>} check
 * @param {import("playwright-core").BrowserContextOptions} screen
 */
export async function withPage(name, check, screen = MONITOR) {
  const tab = await browser.newPage(screen);
  const url = pathToFileURL(path.join(process.argv[2], name)).href;
  /** @type {string[]} */
  const problems = [];
  tab.on("pageerror", (error) => problems.push(error.message));
  tab.on("console", (message) => problems.push(message.text()));
  tab.on("request", (request) => request.url() === url || problems.push(request.url()));
  await tab.goto(url);
  await check(tab);
  assert.deepEqual(problems, []);
  await tab.close();
}

/**
 * Where in the window the middle of a run's first bar in view of this kind is, and its colour.
 * @param {Tab} tab
 * @param {number} number
 * @param {number} kind
 */
export function findBar(tab, number, kind) {
  return tab.evaluate(
    ([runNumber, wanted]) => {
      drawAll();
      const run = page.runs[runNumber];
      const [row] = run.rows.filter(({ items }) => items[0].kind === wanted);
      const { start, end } = row.items.filter((item) => item.start >= page.view.start)[0];
      const perPixel = (page.view.end - page.view.start) / plotWidth(run);
      const x = labelWidth() + ((start + end) / 2 - page.view.start) / perPixel;
      const pixel = run.canvas.getContext("2d")?.getImageData(x, row.top + 2, 1, 1).data ?? [];
      const box = run.canvas.getBoundingClientRect();
      return { x: box.left + x, y: box.top + row.top + 8, colour: [...pixel].join() };
    },
    [number, kind],
  );
}

/**
 * Whether the first match is in the window from its top to its foot, with nothing over it.
 * @param {Tab} tab
 * @param {string} selector
 */
export function isInSight(tab, selector) {
  return tab
    .locator(selector)
    .first()
    .evaluate((target) => {
      const { left, right, top, bottom } = target.getBoundingClientRect();
      const at = (/** @type {number} */ y) => document.elementFromPoint((left + right) / 2, y);
      return target.contains(at(top + 2)) && target.contains(at(bottom - 2));
    });
}

export const viewOf = (/** @type {Tab} */ tab) =>
  tab.evaluate(() => ({ start: page.view.start, length: page.view.end - page.view.start }));
export const pickedLines = (/** @type {Tab} */ tab) =>
  tab.locator(".line.picked button").allTextContents();
export const pickedBars = (/** @type {Tab} */ tab) =>
  tab.evaluate(() => [...(page.selection?.items ?? [])].map((item) => item.name));
export const overflows = (/** @type {Tab} */ tab) =>
  tab.evaluate((width) => document.documentElement.scrollWidth > width, tab.viewportSize()?.width ?? 0);
