// What a TA opens.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isInSight, PHONE, withPage } from "./tab.js";

test("the class page counts each lab's students, and explains its findings", () =>
  withPage(
    "class.html",
    async (tab) => {
      assert.match(await tab.innerText("body"), /\n14 students and 3 labs\./);
      assert.deepEqual(await tab.locator("table").first().locator("tr").allInnerTexts(), [
        "Lab\tpassed\tfailed",
        "move-the-sync\t7\t7",
        "stream-per-chunk\t5\t9",
        "missing-edge\t4\t10",
      ]);
      assert.match(await tab.innerText("td:has(a[href='#race'])"), /^race\ntwo accesses to the same bytes/);
      await tab.tap("a[href='#race']");
      assert.ok(await isInSight(tab, "#race + dd"));
    },
    PHONE,
  ));

test("a report's tab names the student", async () => {
  await withPage("lab.html", async (tab) => assert.equal(await tab.title(), "Ada Example · made-up-lab: 40/100"));
  await withPage("notice.html", async (tab) => assert.match(await tab.title(), /^a-student-.* · move-the-sync/));
});
