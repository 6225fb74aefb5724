import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

/** Starts the Chromium that $CHROMIUM names, or the one on PATH. */
export function launch() {
  const onPath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, "chromium"))
    .find((file) => existsSync(file));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath,
    args: ["--disable-gpu", "--disable-quic"],
  });
}
