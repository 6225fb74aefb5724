// Paints the timelines. Bars too thin to tell apart are skipped by search, so a frame costs the
// same for a hundred thousand operations as for a thousand.

const PRINT_WIDTH = 760;
const MOST_ARROWS = 300;

/**
 * @typedef {object} Painter
 * @property {Run} run
 * @property {CanvasRenderingContext2D} pen
 * @property {number} width
 * @property {number} height
 * @property {number} perPixel nanoseconds
 * @property {(time: number) => number} x
 * @property {(name: string) => string} colour the value of a CSS variable
 * @property {(size: number, weight?: number) => void} font
 */

/**
 * Calls `paint` for the spans in view, and for at most about one a pixel.
 * @template {Span} T
 * @param {Painter} painter
 * @param {T[]} spans
 * @param {(left: number, width: number, span: T) => void} paint
 */
function eachVisible({ x, width, perPixel }, spans, paint) {
  let index = firstEndingAfter(spans, page.view.start);
  while (index < spans.length && spans[index].start < page.view.end) {
    const span = spans[index];
    const left = Math.max(x(span.start), labelWidth());
    paint(left, Math.max(Math.min(x(span.end), width) - left, 1), span);
    index = firstEndingAfter(spans, span.start + perPixel, index + 1);
  }
}

/** @param {Painter} painter */
function drawAxis({ pen, x, height, width, perPixel, colour, font }) {
  const least = perPixel * 84;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const size = Math.max(step * 10, -page.view.start, page.view.end);
  font(11);
  for (let tick = Math.ceil(page.view.start / step); tick * step < page.view.end; tick++) {
    const left = Math.round(x(tick * step));
    pen.fillStyle = colour("--rule");
    pen.fillRect(left, 4, 1, height);
    pen.fillStyle = colour("--faint");
    const label = tick === 0 ? "0" : formatTime(tick * step, step, size);
    if (left + 4 + pen.measureText(label).width < width) pen.fillText(label, left + 4, 10);
  }
}

/** @param {Painter} painter */
function drawBands(painter) {
  const { run, pen, colour } = painter;
  /** @type {(spans: Span[], rows: Row[], name: string) => void} */
  const shade = (spans, rows, name) => {
    if (rows.length === 0) return;
    const [first, last] = [rows[0], rows[rows.length - 1]];
    pen.fillStyle = colour(name);
    eachVisible(painter, spans, (left, width) =>
      pen.fillRect(left, first.top - 5, width, last.top + last.height - first.top + 7),
    );
  };
  const real = shownRows(run).filter((row) => !["program", "ideal"].includes(row.lane.group));
  shade(run.waits, real, "--wait-band");
  for (const [device, spans] of run.overlaps) {
    const engines = real.filter(({ lane }) => lane.group === "engines" && lane.device === device);
    shade(spans, engines, "--overlap-band");
  }
}

/** @param {Painter} painter */
function drawLabels({ run, pen, colour, font }) {
  /** @type {LaneData | undefined} */
  let previous;
  for (const { lane, top, height } of shownRows(run)) {
    if (lane.heading !== previous?.heading) {
      font(10, 700);
      pen.fillStyle = colour("--faint");
      pen.fillText(lane.heading.toUpperCase(), 0, top - 7);
    }
    if (lane !== previous) {
      font(height > 14 ? 12 : 11);
      pen.fillStyle = colour("--text");
      pen.fillText(lane.label, 4, top + height / 2, labelWidth() - 8);
    }
    previous = lane;
  }
}

/**
 * As much of its name as fits, or else only the number of its chunk.
 * @param {Run} run
 * @param {Item} item
 * @param {number} room in letters
 * @param {boolean} tall
 */
function barText(run, item, room, tall) {
  if (room < 1) return "";
  const whole = nameAndChunk(run, item);
  if (tall && whole.length <= room) return whole;
  const chunk = String(run.chunks.get(item.index) ?? "");
  if (tall && room >= 10) return `${item.name.slice(0, room - chunk.length - 2)}… ${chunk}`;
  return chunk.length <= room ? chunk : "";
}

/**
 * @param {Painter} painter
 * @param {Row} row
 * @param {Item[]} items
 */
function drawBars(painter, row, items) {
  const { pen, colour } = painter;
  const [top, height] = [row.top + 1.5, row.height - 3];
  eachVisible(painter, items, (left, width, item) => {
    const drawn = width > 3 ? width - 1 : width;
    pen.fillStyle = colour(KINDS[item.kind].colour);
    pen.fillRect(left, top, drawn, height);
    if (items === row.picked && width > 3) pen.strokeRect(left, top, drawn, height);
    const text = barText(painter.run, item, Math.floor((drawn - 4) / 5.8), height >= 14);
    pen.fillStyle = item.kind === WAIT ? colour("--on-wait") : "#14171c";
    if (text) pen.fillText(text, left + 2.5, top + height / 2 + 0.5, drawn - 4);
  });
}

/**
 * From the end of one item to the start of another.
 * @param {Painter} painter
 * @param {Pair} pair
 * @param {boolean} missing it is the edge that a race lacks
 * @returns {boolean} whether it was in view
 */
function drawArrow({ run, pen, x, width, colour }, pair, missing) {
  const [from, to] = [run.items[pair[0]], run.items[pair[1]]];
  const [x0, x1] = [x(from.end), x(to.start)];
  if (Math.max(x0, x1) < labelWidth() || Math.min(x0, x1) > width) return false;
  const rows = [rowOf(run, from), rowOf(run, to)];
  const [y0, y1] = rows.map((row) => row.top + row.height / 2);
  // It bulges above the rows when it must run backwards, as the edge that a race lacks often does.
  const lift = x1 < x0 - 8 ? 22 : 0;
  const line = new Path2D(`M${x0} ${y0}C${x0 + 16} ${y0 - lift} ${x1 - 20} ${y1 - lift} ${x1 - 4} ${y1}`);
  const head = new Path2D(`M${x1} ${y1}l-6 -3.5v7z`);
  const ink = colour(missing ? "--error" : "--text");
  if (missing) {
    [pen.strokeStyle, pen.lineWidth] = [ink, 2];
    [from, to].forEach((item, side) => {
      const { top, height } = rows[side];
      pen.strokeRect(x(item.start), top + 1, x(item.end) - x(item.start), height - 2);
    });
    [pen.strokeStyle, pen.lineWidth] = [colour("--card"), 4];
    for (const path of [line, head]) pen.stroke(path);
  }
  [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [ink, ink, missing ? 2 : 1];
  pen.setLineDash(missing ? [4, 2] : []);
  pen.stroke(line);
  pen.setLineDash([]);
  pen.fill(head);
  return true;
}

/** @param {Painter} painter */
function drawArrows(painter) {
  const { run, pen } = painter;
  const selection = page.selection?.run === run ? page.selection : null;
  const inView = run.data.links.filter(
    ([from, to]) => run.items[to].start > page.view.start && run.items[from].end < page.view.end,
  );
  // Any more would only blacken the page; they appear as the reader zooms in.
  for (const link of inView.length <= MOST_ARROWS ? inView : []) {
    const picked = !selection || link.some((item) => selection.items.has(run.items[item]));
    pen.globalAlpha = picked ? 0.75 : 0.2;
    drawArrow(painter, link, false);
  }
  pen.globalAlpha = 1;
  for (const finding of run.data.findings) {
    // A finding that is not picked shows only the first of its races that is in view.
    const all = selection?.findings.includes(finding);
    const current = selection?.finding === finding ? selection.occurrence : undefined;
    const shown = current === undefined ? finding.occurrences : [finding.occurrences[current]];
    shown.some(({ races }) => races.some((pair) => drawArrow(painter, pair, true) && !all));
  }
}

/**
 * A pin under the axis for each occurrence of the picked finding, however thin its bars are.
 * @param {Painter} painter
 */
function drawPins({ run, pen, x, colour }) {
  const picked = page.selection;
  if (picked?.run !== run || !picked.finding) return;
  pen.fillStyle = colour("--accent");
  picked.finding.occurrences.forEach(({ items }, index) => {
    pen.globalAlpha = (picked.occurrence ?? index) === index ? 1 : 0.35;
    pen.fill(new Path2D(`M${x(run.items[items[0]].start)} ${AXIS_HEIGHT + 8}l-5 -9h10z`));
  });
}

/**
 * @param {Run} run
 * @returns {Painter}
 */
function preparePainter(run) {
  const { canvas } = run;
  const width = page.printing ? PRINT_WIDTH : Math.max(canvas.clientWidth, 2 * labelWidth());
  const height = layOut(run);
  const density = page.printing ? 3 : devicePixelRatio;
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(density, density);
  pen.textBaseline = "middle";
  const style = getComputedStyle(document.body);
  /** @type {Record<string, string>} */
  const colours = {};
  const perPixel = (page.view.end - page.view.start) / (width - labelWidth());
  return {
    run,
    pen,
    width,
    height,
    perPixel,
    x: (time) => labelWidth() + (time - page.view.start) / perPixel,
    colour: (name) => (colours[name] ??= style.getPropertyValue(name)),
    font: (size, weight = 400) => (pen.font = `${weight} ${size}px ${style.fontFamily}`),
  };
}

/** @param {Run} run */
function drawRun(run) {
  const painter = preparePainter(run);
  const { pen, width, height, colour, font } = painter;
  if (run.items.length === 0) {
    font(13);
    pen.fillStyle = colour("--faint");
    pen.fillText("Nothing ran that could be drawn.", 0, height / 2);
    return;
  }
  drawAxis(painter);
  drawBands(painter);
  drawLabels(painter);
  pen.clip(new Path2D(`M${labelWidth()} 0H${width}V${height}H${labelWidth()}z`));
  font(10);
  pen.strokeStyle = colour("--text");
  const dimmed = page.selection?.run === run && page.selection.items.size > 0;
  for (const row of shownRows(run)) {
    pen.globalAlpha = dimmed && row.lane.group !== "program" ? 0.35 : row.lane.group === "ideal" ? 0.6 : 1;
    drawBars(painter, row, row.items);
    pen.globalAlpha = 1;
    drawBars(painter, row, row.picked);
  }
  drawArrows(painter);
  drawPins(painter);
}

function drawAll() {
  page.runs.forEach(drawRun);
  updateTimes();
}

let pendingFrame = 0;

function drawSoon() {
  cancelAnimationFrame(pendingFrame);
  pendingFrame = requestAnimationFrame(drawAll);
}
