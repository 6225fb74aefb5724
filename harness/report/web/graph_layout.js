// Places the graph's steps: a row for each stream, and each step to the right of all it follows.

const STEP_HEIGHT = 32;
const ROW_PITCH = 44;
const COLUMN_GAP = 24;
const LETTER_WIDTH = 7;
const LONGEST_LABEL = 16;

/**
 * @typedef {{item: Item, label: string, x: number, y: number, width: number}} Box y is its middle
 * @typedef {object} GraphLayout
 * @property {Map<Item, Box>} boxes
 * @property {{label: string, top: number, height: number}[]} rows
 * @property {number} width
 * @property {number} height
 */

/** @type {[RegExp, string][]} */
const SHORT_NAMES = [
  [/^cu(da)?(Ctx)?(EventRecord|RecordEvent).*/, "record"],
  [/^cu(da)?(Stream|Ctx)WaitEvent.*/, "wait event"],
  [/^cu(da)?(Device|Ctx|Thread)Synchronize.*/, "device sync"],
  [/^cu(da)?StreamSynchronize.*/, "stream sync"],
  [/^cu(da)?EventSynchronize.*/, "event sync"],
];

/**
 * @param {Run} run
 * @param {Item} item
 */
function stepLabel(run, item) {
  const short = SHORT_NAMES.find(([pattern]) => item.kind >= CALL && pattern.test(item.name));
  // Of "void at::native::scale<float>(float*)", a reader wants "scale".
  const [qualified] = item.name.replace(/^void |\(anonymous namespace\)/g, "").split(/[<(]/);
  const name = short?.[1] ?? (qualified.split("::").at(-1) || item.name);
  const cut = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
  return `${cut} ${run.chunks.get(item.index) ?? ""}`.trim();
}

/**
 * The length of the longest path to each step.
 * @param {Item[]} steps
 * @param {{from: Item, to: Item}[]} edges
 */
function columnsOf(steps, edges) {
  const columns = new Map(steps.map((step) => [step, 0]));
  const of = (/** @type {Item} */ step) => columns.get(step) ?? 0;
  for (let pass = 0; pass < steps.length; ++pass) {
    for (const { from, to } of edges) {
      // A call can stand both before and after its own work, which makes a circle.
      if (of(to) <= of(from) && of(from) + 1 < steps.length) columns.set(to, of(from) + 1);
    }
  }
  return of;
}

/**
 * The host's threads, and then the streams in the order of their creation.
 * @param {Run} run
 * @param {Item[]} steps
 */
function groupByRow(run, steps) {
  /** @type {Map<number, {label: string, members: Item[]}>} */
  const rows = new Map();
  for (const step of steps) {
    const { lane } = run.items[orderOf(step)] ?? step;
    const key = step.stream?.id ?? -1 - lane;
    const thread = run.data.lanes.find(({ id }) => id === lane)?.label;
    const row = rows.get(key) ?? { label: "", members: [] };
    row.label = step.stream?.label ?? (thread?.includes("thread") ? thread : "host");
    row.members.push(step);
    rows.set(key, row);
  }
  return [...rows].sort(([one], [other]) => one - other).map(([, row]) => row);
}

/**
 * @param {Run} run
 * @param {Item[]} steps
 * @param {Edge[]} edges with those that are missing, so that they too run left to right
 * @returns {GraphLayout}
 */
function layOutGraph(run, steps, edges) {
  const rows = groupByRow(run, steps);
  // A row keeps its order even where the steps in between are not drawn.
  const inRows = rows
    .flatMap(({ members }) => members.slice(1).map((to, at) => ({ from: members[at], to })))
    .filter(({ from, to }) => orderOf(from) < orderOf(to));
  const columnOf = columnsOf(steps, [...edges, ...inRows]);
  /** @type {GraphLayout} */
  const layout = { boxes: new Map(), rows: [], width: COLUMN_GAP, height: 0 };
  for (const { label, members } of rows) {
    /** @type {number[]} by column; a graph's branches share a stream and a column */
    const stacked = [];
    for (const item of members) {
      const level = stacked[columnOf(item)] ?? 0;
      stacked[columnOf(item)] = level + 1;
      const text = stepLabel(run, item);
      const width = Math.max(text.length, 8) * LETTER_WIDTH + 10;
      const y = layout.height + (level + 0.5) * ROW_PITCH;
      layout.boxes.set(item, { item, label: text, x: 0, y, width });
    }
    const height = Math.max(...stacked.flat()) * ROW_PITCH;
    layout.rows.push({ label, top: layout.height, height });
    layout.height += height;
  }
  for (const column of [...new Set(steps.map(columnOf))].sort((one, other) => one - other)) {
    const boxes = [...layout.boxes.values()].filter(({ item }) => columnOf(item) === column);
    const hasMissingEdge = edges.some(({ to, tie }) => tie === MISSING && columnOf(to) === column);
    if (hasMissingEdge) layout.width += 2 * COLUMN_GAP;
    const width = Math.max(...boxes.map((box) => box.width));
    for (const box of boxes) Object.assign(box, { x: layout.width, width });
    layout.width += width + COLUMN_GAP;
  }
  return layout;
}

/**
 * An SVG path from one box to another that passes through no third: along the first one's row if
 * that is free, and else between the rows.
 * @param {GraphLayout} layout
 * @param {Box} from
 * @param {Box} to
 */
function routeEdge(layout, from, to) {
  const boxes = [...layout.boxes.values()];
  const side = Math.sign(to.y - from.y);
  const [x0, y0, x1, y1] = [from.x + from.width, from.y + 8 * side, to.x - 6, to.y - 8 * side];
  const between = boxes.filter((box) => box.x > from.x && box.x < to.x);
  const turn = Math.max(x0, ...between.map((box) => box.x + box.width));
  /** @type {(xa: number, ya: number, xb: number, yb: number) => string} */
  const bend = (xa, ya, xb, yb) => `C${(xa + 2 * xb) / 3} ${ya} ${(2 * xa + xb) / 3} ${yb} ${xb} ${yb}`;
  let path = `M${x0} ${y0}H${turn}${bend(turn, y0, x1, y1)}`;
  let y = y0;
  if (between.some((box) => box.y === from.y)) {
    y = from.y + (side || 1) * (ROW_PITCH / 2 - 2);
    const out = x0 + COLUMN_GAP - 4;
    path = `M${x0} ${y0}${bend(x0, y0, out, y)}H${turn}${bend(turn, y, x1, y1)}`;
  }
  return { path, head: `M${to.x} ${y1}l-7 -4v8z`, middle: { x: (turn + x1) / 2, y: (y + y1) / 2 } };
}
