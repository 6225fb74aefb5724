// usage: node screenshot.js REPORT.html PICTURE.png [light|dark] [HEIGHT]
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const [report, picture, theme, height = "900"] = process.argv.slice(2);
const browser = await launch();
const tab = await browser.newPage({
  viewport: { width: 1280, height: Number(height) },
  deviceScaleFactor: 1.5,
  colorScheme: theme === "dark" ? "dark" : "light",
});
await tab.goto(pathToFileURL(report).href);
await tab.screenshot({ path: picture });
await browser.close();
