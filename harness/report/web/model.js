// The data that html_data.cpp writes, and the state of the page. The scripts of this folder are
// joined into one, so they share their top-level names.
"use strict";

/**
 * @typedef {object} RunData
 * @property {number} until when the work that the page opens on ends
 * @property {number[]} items nine numbers for each bar, in the order that `readItems` takes them
 * @property {LaneData[]} lanes in the order in which they are drawn
 * @property {string[]} names
 * @property {SiteData[]} sites
 * @property {[number, number][]} links event waits, from item to item
 * @property {FindingData[]} findings
 *
 * @typedef {{id: number, group: string, heading: string, label: string, device: number}} LaneData
 * @typedef {{label: string, lines: string[]}} SiteData lines are the ids of source elements
 * @typedef {{items: number[], lines: string[], races: [number, number][]}} FindingData
 *
 * @typedef {{start: number, end: number}} Span in nanoseconds
 *
 * @typedef {object} Item a call or an operation
 * @property {number} start
 * @property {number} end
 * @property {number} kind an index into KINDS
 * @property {string} name
 * @property {SiteData} site
 * @property {number} lane its thread's or its engine's
 * @property {number} streamLane or -1
 * @property {number} call the item that submitted it, or -1
 * @property {number} bytes
 *
 * @typedef {object} Row items that do not overlap
 * @property {LaneData} lane
 * @property {Item[]} items in order of time
 * @property {Item[]} picked those of them that are selected
 * @property {number} top set by `layOut`
 * @property {number} height 0 when its group is hidden
 *
 * @typedef {object} Run
 * @property {RunData} data
 * @property {number} number
 * @property {HTMLCanvasElement} canvas
 * @property {Item[]} items
 * @property {Row[]} rows
 * @property {Span[]} waits when the host waited
 * @property {Map<number, Span[]>} overlaps by device: when a copy and a kernel both ran
 */

/** As `Bar` in timeline.h. */
const KINDS = [
  { label: "upload", colour: "--upload" },
  { label: "kernel", colour: "--kernel" },
  { label: "download", colour: "--download" },
  { label: "other copy or memset", colour: "--other-copy" },
  { label: "host work", colour: "--host-work" },
  { label: "page migration", colour: "--other-copy" },
  { label: "call", colour: "--call" },
  { label: "host waits", colour: "--wait" },
];
const [UPLOAD, KERNEL, DOWNLOAD, , , , CALL, WAIT] = KINDS.keys();

const page = {
  /** @type {Run[]} */
  runs: [],
  /** The time that every timeline shows. */
  view: { start: 0, end: 1 },
  /** @type {{run: Run, items: Set<Item>, findings: FindingData[]} | null} */
  selection: null,
  /** @type {Set<string>} the groups of lanes that are switched off */
  hidden: new Set(),
  printing: false,
};

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {RunData} data
 * @returns {Item[]}
 */
function readItems(data) {
  const items = [];
  for (let at = 0; at < data.items.length; ) {
    const next = () => data.items[at++];
    const start = next();
    items.push({
      start,
      end: start + next(),
      kind: next(),
      name: data.names[next()],
      site: data.sites[next()],
      lane: next(),
      streamLane: next(),
      call: next(),
      bytes: next(),
    });
  }
  return items;
}

/**
 * @param {number} nanoseconds
 * @param {number} [step] the distance between ticks, which decides the digits
 */
function formatTime(nanoseconds, step) {
  const size = step === undefined ? Math.abs(nanoseconds) : Math.max(step * 10, page.view.end);
  /** @type {[number, string]} */
  const [scale, unit] = size >= 1e9 ? [1e9, "s"] : size >= 1e5 ? [1e6, "ms"] : [1e3, "us"];
  const finest = step ?? Math.max(size / 100, 1);
  const digits = Math.max(0, Math.ceil(Math.log10(scale / finest) - 1e-9));
  return `${(nanoseconds / scale).toFixed(digits)} ${unit}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
