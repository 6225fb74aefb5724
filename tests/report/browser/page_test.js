// Drives the pages that tests/report/page_test.cpp writes to the folder named on the command line.
import assert from "node:assert/strict";
import { test } from "node:test";
import "./class_test.js";
import "./graph_test.js";
import "./picking_test.js";
import "./touch_test.js";
import { findBar, pickedBars, pickedLines, viewOf, withPage } from "./tab.js";

const background = (/** @type {import("./tab.js").Tab} */ tab) =>
  tab.evaluate(() => getComputedStyle(document.body).backgroundColor);

test("findings, source and timeline follow each other", () =>
  withPage("lab.html", async (tab) => {
    const kernel = await findBar(tab, 1, 1);
    assert.equal(kernel.colour, "230,159,0,255");
    await tab.mouse.move(kernel.x, kernel.y);
    assert.match(await tab.innerText("#tip"), /^transform\n0\.120 ms, .* stream 1 · pipeline\.cu:5$/);
    await tab.mouse.click(kernel.x, kernel.y);
    assert.deepEqual(await pickedLines(tab), ["5"]);
    assert.match(await tab.innerText(".finding.picked header"), /race/);

    await tab.click("summary:text('Findings before')");
    await tab.click("#finding-0-0 button");
    assert.deepEqual(await pickedBars(tab), Array(8).fill("cudaDeviceSynchronize"));
    assert.deepEqual(await pickedLines(tab), ["7"]);

    await tab.click(".sources [data-show='1']");
    await tab.click("#line-1-0-4");
    assert.equal((await pickedBars(tab)).filter((name) => name === "upload").length, 8);
    await tab.keyboard.press("Escape");
    assert.deepEqual(await pickedLines(tab), []);
  }));

test("the mouse and the keys zoom, pan and select", () =>
  withPage("lab.html", async (tab) => {
    const home = await viewOf(tab);
    await tab.focus("#run-1");
    await tab.keyboard.press("+");
    const zoomed = await viewOf(tab);
    assert.equal(Math.round(home.length / zoomed.length), 2);
    await tab.keyboard.press("ArrowRight");
    const panned = await viewOf(tab);
    assert.ok(panned.start > zoomed.start);

    const { y } = await findBar(tab, 1, 1);
    await tab.mouse.move(400, y);
    await tab.mouse.down();
    await tab.mouse.move(500, y);
    await tab.mouse.up();
    assert.ok((await viewOf(tab)).start < panned.start);
    await tab.keyboard.down("Control");
    await tab.mouse.wheel(0, -100);
    await tab.keyboard.up("Control");
    await tab.waitForFunction((was) => page.view.end - page.view.start < 0.9 * was, panned.length);

    await tab.keyboard.press("0");
    assert.deepEqual(await viewOf(tab), home);
    for (const key of ["n", "ArrowDown"]) await tab.keyboard.press(key);
    assert.deepEqual(await pickedBars(tab), ["cudaMemcpyAsync", "upload"]);
  }));

test("it follows the system's theme, and prints light", () =>
  withPage("lab.html", async (tab) => {
    assert.equal(await background(tab), "rgb(246, 247, 249)");
    await tab.emulateMedia({ colorScheme: "dark" });
    await tab.waitForSelector("[data-theme=dark]");
    assert.equal(await background(tab), "rgb(17, 20, 25)");
    await tab.evaluate(() => dispatchEvent(new Event("beforeprint")));
    await tab.emulateMedia({ media: "print" });
    assert.equal(await background(tab), "rgb(255, 255, 255)");
    assert.ok(await tab.isHidden(".tools"));
    assert.ok(await tab.isVisible(".writeup"));
  }));

test("names, source and output stay text", () =>
  withPage("hostile.html", async (tab) => {
    const hostile = "</script><!--<script>console.log(1)</script><img src=x onerror=alert(1)>'\"";
    assert.equal(await tab.locator("img").count(), 0);
    assert.equal(await tab.locator("script").count(), 2);
    for (const part of ["h1", ".top p", ".finding", ".source", ".output", ".writeup", "#marks"]) {
      assert.ok((await tab.innerText(part)).includes(hostile), part);
    }
    const kernel = await findBar(tab, 0, 1);
    await tab.mouse.move(kernel.x, kernel.y);
    assert.ok((await tab.innerText("#tip")).startsWith(hostile));
    await tab.mouse.click(kernel.x, kernel.y);
    for (const part of ["#details", "#graph .rows", "#graph svg", "title"]) {
      assert.ok((await tab.locator(part).first().textContent())?.includes(hostile), part);
    }
    assert.equal(await tab.locator("img").count(), 0);
  }));

test("a solution that never ran still has a page", () =>
  withPage("empty.html", async (tab) => {
    await tab.focus("#run-0");
    for (const key of ["+", "n", "ArrowLeft"]) await tab.keyboard.press(key);
    assert.match(await tab.innerText(".findings"), /No findings/);
  }));

test("a frame of 100,000 operations draws about a bar a pixel", (context) =>
  withPage("large.html", async (tab) => {
    const { operations, rows, frames } = await tab.evaluate(() => {
      const { prototype } = CanvasRenderingContext2D;
      const fillRect = prototype.fillRect;
      let bars = 0;
      prototype.fillRect = function (...box) {
        ++bars;
        fillRect.apply(this, box);
      };
      const [run] = page.runs;
      return {
        operations: run.items.filter((item) => item.kind < CALL && item.stream).length,
        rows: run.rows.length,
        frames: Array.from({ length: 12 }, () => {
          bars = 0;
          const began = performance.now();
          drawAll();
          zoom(1 / 2);
          return { bars, ms: performance.now() - began };
        }),
      };
    });
    assert.ok(operations >= 100_000);
    assert.match(await tab.innerText("#graph-caption"), /^16 of 100,003 steps/);
    for (const { bars } of frames) assert.ok(bars > 0 && bars < (rows + 2) * 800, `${bars} bars`);
    const times = frames.map(({ ms }) => Math.round(ms));
    context.diagnostic(`frames took ${times.join(", ")} ms`);
  }));
