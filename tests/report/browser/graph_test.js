// The dependency graph.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findBar, pickedLines, withPage } from "./tab.js";

/** @type {(tab: import("./tab.js").Tab, tie: string) => Promise<string[]>} */
const edges = async (tab, tie) =>
  (await tab.locator(`#graph svg .${tie} title`).allTextContents()).map((text) => text.split(":")[0]);

test("the graph draws the missing edge among the streams and events", () =>
  withPage("edge.html", async (tab) => {
    assert.equal((await edges(tab, "missing"))[0], "classify 0 → download 0");
    assert.ok((await edges(tab, "event")).includes("record → wait event"));
    assert.ok((await edges(tab, "sequence")).includes("upload 0 → decode 0"));
    assert.match(await tab.innerText("#graph-caption"), /^1\d of 57 steps, around download 0/);

    await tab.click(".finding button");
    await tab.click("#previous");
    assert.ok((await edges(tab, "missing")).includes("classify 7 → download 7"));
    assert.deepEqual(await tab.locator(".step.picked .where").allTextContents(), ["line 48", "line 45"]);

    await tab.click(".step:has-text('decode 7')");
    assert.deepEqual(await pickedLines(tab), ["41"]);
    assert.match(await tab.innerText("#details"), /^decode .* chunk 7/);
  }));

test("every edge runs left to right, and no step covers another", async () => {
  for (const name of ["edge", "stream", "lab"]) {
    await withPage(`${name}.html`, async (tab) => {
      const faults = await tab.evaluate(() => {
        const run = page.runs[page.runs.length - 1];
        return run.items.filter(isSubmitted).flatMap((item) => {
          const steps = neighbourhood(run, [item]);
          const shown = edgesAmong(run, steps);
          const { boxes } = layOutGraph(run, steps, shown);
          const places = new Set([...boxes.values()].map(({ x, y }) => `${x} ${y}`));
          const forward = shown.every(({ from, to }) => Number(boxes.get(from)?.x) < Number(boxes.get(to)?.x));
          return forward && places.size === steps.length && steps.includes(item) ? [] : [item.index];
        });
      });
      assert.deepEqual(faults, [], name);
    });
  }
});

test("the graph shows the null stream's barriers, and follows a picked bar", () =>
  withPage("stream.html", async (tab) => {
    assert.deepEqual(await edges(tab, "missing"), []);
    assert.ok((await edges(tab, "barrier")).includes("download 0 → upload 1"));
    assert.deepEqual(await edges(tab, "host"), ["download 5 → device sync"]);
    const { x, y } = await findBar(tab, 0, 1);
    await tab.mouse.click(x, y);
    assert.match((await tab.textContent(".step.picked")) ?? "", /scale 0/);
  }));
