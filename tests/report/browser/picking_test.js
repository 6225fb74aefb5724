// Picking findings, lines and phases on a laptop.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findBar, isInSight, LAPTOP, pickedBars, pickedLines, viewOf, withPage } from "./tab.js";

/** @type {(name: string, page: string, check: (tab: import("./tab.js").Tab) => Promise<void>) => Promise<void>} */
const onLaptop = (name, file, check) => test(name, () => withPage(file, check, LAPTOP));

onLaptop("a finding's link shows it, its line and the timeline together", "stream.html", async (tab) => {
  await tab.evaluate(() => {
    scrollTo(0, 1e6);
    document.querySelector(".source")?.scrollTo(0, 1e6);
  });
  await tab.click(".finding a");
  assert.deepEqual(await pickedLines(tab), ["18"]);
  for (const part of [".finding", ".line.picked", "#run-0", "#details"]) {
    assert.ok(await isInSight(tab, part), part);
  }
});

onLaptop("both lines of a race are in sight", "edge.html", async (tab) => {
  await tab.click(".finding button");
  for (const part of [".finding header", "#line-0-0-45", "#line-0-0-48", "#run-0"]) {
    assert.ok(await isInSight(tab, part), part);
  }
});

onLaptop("selecting text picks nothing, and stops no later click", "stream.html", async (tab) => {
  const box = await tab.locator(".finding p").first().boundingBox();
  assert.ok(box);
  await tab.mouse.move(box.x + 2, box.y + 8);
  await tab.mouse.down();
  await tab.mouse.move(box.x + 150, box.y + 8);
  await tab.mouse.up();
  assert.match(await tab.evaluate(() => String(getSelection())), /^this download/);
  assert.deepEqual(await pickedLines(tab), []);
  await tab.click("#line-0-0-14 button");
  assert.deepEqual(await pickedLines(tab), ["14"]);
  await tab.evaluate(() => getSelection()?.selectAllChildren(element("provenance")));
  await tab.click(".finding button");
  assert.deepEqual(await pickedLines(tab), ["18"]);
});

onLaptop("a finding leads to each of its occurrences", "stream.html", async (tab) => {
  for (let turn = 0; turn < 4; ++turn) await tab.click("#zoom-in");
  await tab.click(".finding button");
  assert.match(await tab.innerText("#details"), /happens 6 times/);
  const allInView = () =>
    tab.evaluate(() =>
      [...(page.selection?.items ?? [])].every(
        ({ start, end }) => start >= page.view.start && end <= page.view.end,
      ),
    );
  assert.ok(await allInView());
  await tab.click("#zoom-in");
  for (let chunk = 0; chunk < 6; ++chunk) {
    await tab.click("#next");
    assert.equal(await tab.innerText("#occurrence"), `${chunk + 1} of 6`);
    assert.match(await tab.innerText("#details"), new RegExp(`chunk ${chunk} · null stream`));
    assert.deepEqual(await pickedBars(tab), ["download", "cudaMemcpyAsync"]);
    assert.ok(await allInView());
  }
  await tab.click("#next");
  assert.equal(await tab.innerText("#occurrence"), "all 6");
});

onLaptop("before and after open on the program's changed lines", "edited.html", async (tab) => {
  const shown = ".source:not([hidden])";
  assert.match(await tab.innerText(`${shown} .file`), /missing-stream\.cu 1 line added, 1 line removed/);
  assert.match(await tab.innerText(`${shown} .removed`), /if \(fixed\) \{/);
  assert.match(await tab.innerText(`${shown} .added`), /15\s+if \(true\) \{/);
  assert.ok(await isInSight(tab, `${shown} .added`));
  assert.ok(await tab.isVisible("#unfold"), "the run before leaves room for the run after");

  await tab.click("#finding-0-0 a");
  assert.equal(await tab.getAttribute(shown, "data-run"), "0");
  assert.ok(await tab.evaluate(() => isShown(page.runs[0], "streams")));
  assert.match(await tab.innerText(`${shown} .removed`), /15\s+if \(fixed\) \{/);
  assert.ok(await isInSight(tab, ".line.picked"));
});

onLaptop("phases and named ranges are marked, and can be picked", "program.html", async (tab) => {
  const marked = await tab.evaluate(() =>
    shownRows(page.runs[0])
      .filter(({ lane }) => lane.group === "program")
      .map(({ items }) => items.map(({ name }) => name)),
  );
  assert.deepEqual(marked.slice(-2), [["ProfilerStep#3"], ["load"]]);
  assert.deepEqual(marked.slice(0, -2).flat().sort(), ["go 1 (work)", "go 2 (work)", "go 3 (work)"]);
  const range = await findBar(tab, 0, 9);
  assert.equal(range.colour, "213,227,181,255");
  await tab.mouse.click(range.x, range.y);
  assert.match(await tab.innerText("#details"), /^ProfilerStep#3/);
  assert.equal((await pickedBars(tab)).filter((name) => name === "upload").length, 8);

  const home = await viewOf(tab);
  await tab.click(".phases button:text('go 1')");
  assert.match(await tab.innerText("#details"), /^go 1/);
  assert.ok((await viewOf(tab)).length < home.length / 2);
  assert.ok(await isInSight(tab, "#run-0"));
});

onLaptop("a graded program has its sweep, its files and its partial credit", "program.html", async (tab) => {
  assert.equal(await tab.innerText(".chart h2"), "Predicted time against streams");
  assert.deepEqual(await tab.locator(".chart circle").allTextContents(), [
    "streams 1: 4.00 ms",
    "streams 2: 3.00 ms",
    "streams 8: 2.00 ms",
  ]);
  await tab.locator(".chart circle").nth(1).click();
  assert.match(await tab.innerText("#details"), /^go 2/);
  assert.deepEqual(await tab.locator(".file").allInnerTexts(), ["main.cu", "pipeline.cu"]);
  const cells = await tab.locator(".marks tr").nth(1).locator("td").allInnerTexts();
  assert.deepEqual(cells, ["partly", "Chunks overlap\nearly-sync", "overlap", "45/60"]);
});
