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
 * @property {StreamData[]} streams
 * @property {Section[]} phases none unless there are several
 * @property {number} shownPhase
 * @property {Section[]} ranges
 * @property {Pair[]} chunks an item, and the number of its chunk
 * @property {Pair[]} links event waits, from item to item
 * @property {number[]} edges three numbers for each: two items, and an index into TIES
 * @property {FindingData[]} findings
 *
 * @typedef {[number, number]} Pair
 * @typedef {{id: number, group: string, heading: string, label: string, device: number}} LaneData
 * @typedef {{label: string, lines: string[]}} SiteData lines are the ids of source elements
 * @typedef {{id: number, label: string, lane: number}} StreamData a call's has lane -1
 * @typedef {{item: number, firstCall: number, endCall: number}} Section a phase or a named range
 * @typedef {{items: number[], races: Pair[]}} Occurrence the first item is the one at fault
 * @typedef {{count: number, certain: boolean, lines: string[], occurrences: Occurrence[]}} FindingData
 *
 * @typedef {{start: number, end: number}} Span in nanoseconds
 *
 * @typedef {object} Item a call, an operation, a phase or a range
 * @property {number} index the calls come first, in their order
 * @property {number} start
 * @property {number} end
 * @property {number} kind an index into KINDS
 * @property {string} name
 * @property {SiteData} site
 * @property {number} lane its thread's or its engine's
 * @property {StreamData | null} stream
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
 * @property {Map<number, number>} chunks by item
 * @property {boolean} folded only its host and its engines are drawn
 *
 * @typedef {object} Picked what the reader has selected
 * @property {Run} run
 * @property {Set<Item>} items
 * @property {string[]} lines
 * @property {FindingData[]} findings those that it has to do with
 * @property {FindingData} [finding] the one that was picked, if it was a finding
 * @property {number} [occurrence] of that finding; without it, all of them
 * @property {Item} [bar] the one item that the details are of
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
  { label: "phase", colour: "--phase" },
  { label: "named range", colour: "--range" },
];
const [UPLOAD, KERNEL, DOWNLOAD, , , , CALL, WAIT, PHASE, RANGE] = KINDS.keys();

const page = {
  /** @type {Run[]} */
  runs: [],
  /** The time that every timeline shows. */
  view: { start: 0, end: 1 },
  /** @type {Picked | null} */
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
 * A new element, whose content is only ever text.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function create(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {Run} run
 * @param {FindingData} finding
 */
function cardOf(run, finding) {
  return element(`finding-${run.number}-${run.data.findings.indexOf(finding)}`);
}

/** @param {FindingData} finding */
function isRace(finding) {
  return finding.occurrences.some(({ races }) => races.length > 0);
}

/**
 * "upload 3", with the number of its chunk.
 * @param {Run} run
 * @param {Item} item
 */
function nameAndChunk(run, item) {
  return `${item.name} ${run.chunks.get(item.index) ?? ""}`.trim();
}

/**
 * @param {RunData} data
 * @returns {Item[]}
 */
function readItems(data) {
  /** @type {Item[]} */
  const items = [];
  for (let at = 0; at < data.items.length; ) {
    const next = () => data.items[at++];
    const start = next();
    items.push({
      index: items.length,
      start,
      end: start + next(),
      kind: next(),
      name: data.names[next()],
      site: data.sites[next()],
      lane: next(),
      stream: data.streams[next()] ?? null,
      call: next(),
      bytes: next(),
    });
  }
  return items;
}

/**
 * @param {number} nanoseconds
 * @param {number} finest the least difference that the digits must show
 * @param {number} size decides the unit
 */
function formatTime(nanoseconds, finest, size = Math.abs(nanoseconds)) {
  /** @type {[number, string]} */
  const [scale, unit] = size >= 1e9 ? [1e9, "s"] : size >= 1e5 ? [1e6, "ms"] : [1e3, "us"];
  const digits = Math.max(0, Math.ceil(Math.log10(scale / Math.max(finest, 1)) - 1e-9));
  return `${(nanoseconds / scale).toFixed(digits)} ${unit}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function countOf(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
