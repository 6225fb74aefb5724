// usage: node screenshot.js REPORT.html PICTURE.png
// Takes the page from its top to the foot of the timeline.
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const [report, picture] = process.argv.slice(2);
const width = 1280;
const browser = await launch();
const tab = await browser.newPage({ viewport: { width, height: 1400 }, deviceScaleFactor: 1.5 });
await tab.goto(pathToFileURL(report).href);
const height = await tab.evaluate(() => element("timeline").getBoundingClientRect().bottom + 10);
await tab.screenshot({ path: picture, clip: { x: 0, y: 0, width, height } });
await browser.close();
