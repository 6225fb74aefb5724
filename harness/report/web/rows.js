// Sorts items into rows, so that drawing and pointing cost a search and not a scan.

const MOST_ROWS_PER_LANE = 8;
const AXIS_HEIGHT = 22;
const HEADING_HEIGHT = 19;

/**
 * The first span that ends after `time`, searching from `low`.
 * @param {Span[]} spans in order, and disjoint
 * @param {number} time
 */
function firstEndingAfter(spans, time, low = 0) {
  let high = spans.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {Span[]} spans in order of start
 * @returns {Span[]} the time that they cover
 */
function union(spans) {
  /** @type {Span[]} */
  const merged = [];
  for (const { start, end } of spans) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/**
 * @param {Span[]} a a union
 * @param {Span[]} b another
 */
function intersection(a, b) {
  const both = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i].end < b[j].end ? i++ : j++) {
    const span = { start: Math.max(a[i].start, b[j].start), end: Math.min(a[i].end, b[j].end) };
    if (span.start < span.end) both.push(span);
  }
  return both;
}

/**
 * @param {LaneData} lane
 * @param {Item[]} items in order of start
 * @returns {Row[]}
 */
function packRows(lane, items) {
  /** @type {Item[][]} */
  const rows = [];
  for (const item of items) {
    // One kernel often starts as the last drains; such a sliver is not worth a row.
    const sliver = (item.end - item.start) / 8;
    const free = rows.find((row) => row[row.length - 1].end <= item.start + sliver);
    if (free) free.push(item);
    else if (rows.length < MOST_ROWS_PER_LANE) rows.push([item]);
    else rows[rows.length - 1].push(item);
  }
  return rows.map((row) => ({ lane, items: row, picked: [], top: 0, height: 0 }));
}

/**
 * @param {RunData} data
 * @param {number} number
 * @returns {Run}
 */
function makeRun(data, number) {
  const items = readItems(data);
  const sorted = [...items].sort((a, b) => a.start - b.start);
  /** @type {Item[][]} */
  const byLane = data.lanes.map(() => []);
  for (const item of sorted) {
    byLane[item.lane].push(item);
    if (item.stream && item.stream.lane >= 0) byLane[item.stream.lane].push(item);
  }
  const engines = data.lanes.filter((lane) => lane.group === "engines");
  /** @type {(device: number, kinds: number[]) => Span[]} */
  const busy = (device, kinds) =>
    union(
      engines
        .filter((lane) => lane.device === device && kinds.includes(byLane[lane.id][0].kind))
        .flatMap((lane) => byLane[lane.id])
        .sort((a, b) => a.start - b.start),
    );
  const overlaps = new Map();
  for (const device of new Set(engines.map((lane) => lane.device))) {
    overlaps.set(device, intersection(busy(device, [KERNEL]), busy(device, [UPLOAD, DOWNLOAD])));
  }
  return {
    data,
    number,
    canvas: /** @type {HTMLCanvasElement} */ (element(`run-${number}`)),
    items,
    rows: data.lanes.flatMap((lane) => packRows(lane, byLane[lane.id])),
    waits: union(sorted.filter((item) => item.kind === WAIT)),
    overlaps,
    chunks: new Map(data.chunks),
    folded: false,
  };
}

/**
 * @param {Run} run
 * @param {string} group
 */
function isShown(run, group) {
  const folded = run.folded && !page.printing && !["host", "engines"].includes(group);
  return !folded && !page.hidden.has(group);
}

/** @param {Run} run */
function shownRows(run) {
  return run.rows.filter((row) => isShown(run, row.lane.group));
}

/**
 * Gives each row its place.
 * @param {Run} run
 * @returns {number} the height of them all
 */
function layOut(run) {
  for (const row of run.rows) row.height = 0;
  let top = AXIS_HEIGHT;
  let heading = "";
  for (const row of shownRows(run)) {
    if (row.lane.heading !== heading) top += HEADING_HEIGHT;
    heading = row.lane.heading;
    row.top = top;
    row.height = ["streams", "ideal"].includes(row.lane.group) ? 14 : 18;
    top += row.height;
  }
  return Math.max(top + 2, 2 * AXIS_HEIGHT);
}

/**
 * The row in which an arrow meets an item: its stream's when streams are shown.
 * @param {Run} run
 * @param {Item} item
 */
function rowOf(run, item) {
  const streamLane = isShown(run, "streams") ? (item.stream?.lane ?? -1) : -1;
  const lane = streamLane >= 0 ? streamLane : item.lane;
  const rows = run.rows.filter((row) => row.lane.id === lane);
  const holder = rows.find((row) => row.items[firstEndingAfter(row.items, item.end - 1)] === item);
  return holder ?? rows[0];
}

/**
 * From the first start to the last end, with a margin.
 * @param {Iterable<Span>} spans
 * @returns {Span | null}
 */
function extent(spans) {
  let [start, end] = [Infinity, -Infinity];
  for (const span of spans) {
    start = Math.min(start, span.start);
    end = Math.max(end, span.end);
  }
  const margin = Math.max((end - start) / 100, 100);
  return start <= end ? { start: start - margin, end: end + margin } : null;
}
