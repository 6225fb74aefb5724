// The view, and the mouse, touch and keys that move it.

const SHORTEST_VIEW = 200;

/** The whole trace; and the device's part of the phase that matters. */
const bounds = { all: { start: 0, end: 1 }, home: { start: 0, end: 1 } };

/**
 * @param {number} start
 * @param {number} end
 */
function setView(start, end) {
  const { all } = bounds;
  const length = Math.min(Math.max(end - start, SHORTEST_VIEW), all.end - all.start);
  const from = Math.max(all.start, Math.min((start + end - length) / 2, all.end - length));
  page.view = { start: from, end: from + length };
  drawSoon();
}

/**
 * @param {number} factor above 1 zooms out
 * @param {number} about the time that stays where it is
 */
function zoom(factor, about = (page.view.start + page.view.end) / 2) {
  const { start, end } = page.view;
  setView(about - (about - start) * factor, about + (end - about) * factor);
}

/** @param {number} share of the view's length */
function pan(share) {
  const { start, end } = page.view;
  setView(start + share * (end - start), end + share * (end - start));
}

function goHome() {
  setView(bounds.home.start, bounds.home.end);
}

/**
 * @param {Run} run
 * @param {number} x within the canvas
 */
function timeAt(run, x) {
  const share = (x - LABEL_WIDTH) / (run.canvas.clientWidth - LABEL_WIDTH);
  return page.view.start + share * (page.view.end - page.view.start);
}

/**
 * @param {Run} run
 * @param {MouseEvent} event
 * @returns {Item | undefined}
 */
function itemAt(run, { offsetX: x, offsetY: y }) {
  const row = run.rows.find(({ top, height }) => top <= y && y < top + height);
  if (!row || x < LABEL_WIDTH) return undefined;
  // A thin bar can be pointed at from two pixels away.
  for (const slack of [0, 2]) {
    const item = row.items[firstEndingAfter(row.items, timeAt(run, x - slack))];
    if (item && item.start <= timeAt(run, x + slack)) return item;
  }
  return undefined;
}

/**
 * @param {Run} run
 * @param {Item} item
 */
function describe(run, item) {
  const lane = (/** @type {number} */ id) => run.data.lanes.find((one) => one.id === id);
  const parts = [`${formatTime(item.end - item.start)} from ${formatTime(item.start)}`];
  if (item.bytes > 0) parts.push(formatBytes(item.bytes));
  if (item.streamLane >= 0) parts.push(lane(item.streamLane)?.label ?? "");
  if (item.kind === WAIT) parts.push("the host waits for the device");
  if (lane(item.lane)?.group === "ideal") parts.push("predicted");
  const name = item.name.length > 300 ? `${item.name.slice(0, 300)}…` : item.name;
  return [name, parts.join(" · "), item.site.label].join("\n").trim();
}

/**
 * @param {string} text empty hides the tip
 * @param {number} x in the window
 * @param {number} y
 */
function showTip(text, x = 0, y = 0) {
  const tip = element("tip");
  tip.hidden = text === "";
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${y + 16 + tip.offsetHeight < innerHeight ? y + 16 : y - tip.offsetHeight - 8}px`;
}

/** @param {Run} run */
function listenToPointer(run) {
  const { canvas } = run;
  /** @type {{x: number, moved: boolean} | null} */
  let drag = null;
  const plotWidth = () => canvas.clientWidth - LABEL_WIDTH;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = { x: event.clientX, moved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const item = drag ? undefined : itemAt(run, event);
    showTip(item ? describe(run, item) : "", event.clientX, event.clientY);
    if (!drag || (!drag.moved && Math.abs(event.clientX - drag.x) < 4)) return;
    pan((drag.x - event.clientX) / plotWidth());
    drag = { x: event.clientX, moved: true };
  });
  canvas.addEventListener("pointerup", (event) => {
    const clicked = drag && !drag.moved;
    drag = null;
    if (!clicked) return;
    const item = itemAt(run, event);
    if (item) selectItem(run, item);
    else clearSelection();
  });
  canvas.addEventListener("pointercancel", () => (drag = null));
  for (const name of ["pointerleave", "blur"]) canvas.addEventListener(name, () => showTip(""));
  canvas.addEventListener("dblclick", (event) => zoom(1 / 4, timeAt(run, event.offsetX)));
  canvas.addEventListener(
    "wheel",
    (event) => {
      // A plain wheel scrolls the page. A pinch arrives as a wheel with Ctrl.
      const turn = Math.max(-60, Math.min(event.deltaY, 60));
      if (event.ctrlKey || event.metaKey) zoom(1.008 ** turn, timeAt(run, event.offsetX));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / plotWidth());
      else return;
      event.preventDefault();
    },
    { passive: false },
  );
}

/** @param {Run} run */
function listenToKeys(run) {
  /** @type {{row: Row, index: number} | null} */
  let cursor = null;
  /** @type {(rowsDown: number, itemsOn: number) => void} */
  const step = (rowsDown, itemsOn) => {
    const rows = shownRows(run);
    const clamp = (/** @type {number} */ at, /** @type {unknown[]} */ list) =>
      Math.max(0, Math.min(at, list.length - 1));
    const row = rows[clamp(cursor ? rows.indexOf(cursor.row) + rowsDown : 0, rows)];
    if (!row) return;
    const time = cursor ? cursor.row.items[cursor.index].start : page.view.start;
    const index = cursor?.row === row ? cursor.index + itemsOn : firstEndingAfter(row.items, time);
    cursor = { row, index: clamp(index, row.items) };
    const item = row.items[cursor.index];
    selectItem(run, item);
    bringIntoView([item]);
    const box = run.canvas.getBoundingClientRect();
    const share = Math.max(0, (item.start - page.view.start) / (page.view.end - page.view.start));
    const x = box.left + LABEL_WIDTH + share * (box.width - LABEL_WIDTH);
    showTip(describe(run, item), x, box.top + row.top + 4);
  };
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    ArrowLeft: () => pan(-0.15),
    ArrowRight: () => pan(0.15),
    ArrowUp: () => step(-1, 0),
    ArrowDown: () => step(1, 0),
    "+": () => zoom(1 / 2),
    "=": () => zoom(1 / 2),
    "-": () => zoom(2),
    0: goHome,
    n: () => step(0, 1),
    p: () => step(0, -1),
  };
  run.canvas.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    showTip("");
    action();
  });
}
