// usage: node screenshot.js REPORT.html PICTURE.png
// Takes the page from its top to the foot of the timeline, in a window of just that height.
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const [report, picture] = process.argv.slice(2);
const width = 1400;
const browser = await launch();
const tab = await browser.newPage({ viewport: { width, height: 1400 }, deviceScaleFactor: 1.5 });
await tab.goto(pathToFileURL(report).href);
const height = await tab.evaluate(() => element("timeline").getBoundingClientRect().bottom + 10);
await tab.setViewportSize({ width, height: Math.round(height) });
await tab.reload();
// The later run may be a lab's answer, which the picture must not give away.
await tab.evaluate(() => openOn(page.runs[0]));
await tab.screenshot({ path: picture });
await browser.close();
