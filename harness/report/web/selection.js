// Links findings, source lines, bars and the graph: picking one of them picks the others.

function clearSelection() {
  page.selection = null;
  for (const run of page.runs) for (const row of run.rows) row.picked = [];
  for (const marked of document.querySelectorAll(".picked")) {
    marked.classList.remove("picked");
    marked.querySelector("button")?.setAttribute("aria-pressed", "false");
  }
  element("details").hidden = true;
  drawSoon();
}

/**
 * @param {Picked} picked
 * @param {Item[]} focus what the graph should be drawn around
 */
function select(picked, focus) {
  clearSelection();
  page.selection = picked;
  const { run, items } = picked;
  unfold(run);
  for (const row of run.rows) row.picked = row.items.filter((item) => items.has(item));
  const lines = picked.lines.map(element);
  const cards = picked.findings.map((finding) => cardOf(run, finding));
  for (const marked of [...lines, ...cards]) {
    marked.classList.add("picked");
    marked.querySelector("button")?.setAttribute("aria-pressed", "true");
  }
  showSourceOf(run);
  // The cards come first, since unfolding them takes room from the source.
  revealCards(cards);
  revealLines(lines);
  showGraph(run, focus);
  fillDetails(picked);
}

/**
 * @param {Run} run
 * @param {string[]} lines
 */
function itemsAt(run, lines) {
  const sites = new Set(run.data.sites.filter((site) => site.lines.some((id) => lines.includes(id))));
  return run.items.filter((item) => sites.has(item.site));
}

/**
 * @param {Run} run
 * @param {FindingData} finding
 * @param {number} [occurrence] without it, all of them
 */
function selectFinding(run, finding, occurrence) {
  const { lines, occurrences } = finding;
  const chosen = occurrence === undefined ? occurrences : [occurrences[occurrence]];
  const own = chosen.map(({ items }) => items.map((index) => run.items[index]));
  const items = new Set(own.length > 0 ? own.flat() : itemsAt(run, lines));
  const bar = own.length === 1 ? own[0][0] : undefined;
  select({ run, items, lines, findings: [finding], finding, occurrence, bar }, own[0] ?? []);
  frame(items);
}

/** @param {number} step from all of them, 1 leads to the first and -1 to the last */
function stepOccurrence(step) {
  if (!page.selection?.finding) return;
  const { run, finding, occurrence } = page.selection;
  const count = finding.occurrences.length;
  const next = ((occurrence ?? count) + step + count + 1) % (count + 1);
  selectFinding(run, finding, next === count ? undefined : next);
  revealPicture(run);
}

/**
 * @param {Run} run
 * @param {string} line
 */
function selectLine(run, line) {
  const items = itemsAt(run, [line]);
  const findings = run.data.findings.filter((finding) => finding.lines.includes(line));
  const inView = items.filter((item) => item.end > page.view.start && item.start < page.view.end);
  const near = inView.length > 0 ? inView : items;
  const first = near.find((item) => item.kind < CALL) ?? near[0];
  select({ run, items: new Set(items), lines: [line], findings }, first ? [first] : []);
  if (inView.length === 0) frame(items);
}

/**
 * An operation is picked with its call, a call with its operations, and a phase or a range with
 * all that was submitted in it.
 * @param {Run} run
 * @param {Item} bar
 */
function selectItem(run, bar) {
  const section = [...run.data.phases, ...run.data.ranges].find(({ item }) => item === bar.index);
  if (section) {
    const within = run.items.filter(
      (item) => orderOf(item) >= section.firstCall && orderOf(item) < section.endCall,
    );
    const focus = within.filter((item) => item.kind < CALL).slice(0, 1);
    select({ run, items: new Set([bar, ...within]), lines: [], findings: [], bar }, focus);
    return;
  }
  const items = new Set(
    run.items.filter((item) => item === bar || item.call === bar.index || item.index === bar.call),
  );
  const findings = run.data.findings.filter(
    ({ occurrences, lines }) =>
      occurrences.some((one) => one.items.some((index) => items.has(run.items[index]))) ||
      bar.site.lines.includes(lines[0]),
  );
  const work = [...items].find((item) => item.kind < CALL);
  select({ run, items, lines: bar.site.lines, findings, bar }, [bar.kind === CALL ? (work ?? bar) : bar]);
}

/**
 * @param {Run} run
 * @param {Item} phase
 */
function selectPhase(run, phase) {
  selectItem(run, phase);
  const { start, end } = extent([phase]) ?? phase;
  setView(start, end);
  revealTimeline(run);
}

/**
 * Calls `pick` for a click, but not for the drag or the double click that selects some text.
 * @param {Element} target
 * @param {(link: Element | null) => void} pick is given the line that a clicked link leads to
 */
function onPick(target, pick) {
  if (!(target instanceof HTMLElement)) return;
  let pressed = { x: 0, y: 0 };
  target.addEventListener("pointerdown", ({ x, y }) => (pressed = { x, y }));
  target.addEventListener("click", (event) => {
    const dragged = event.detail > 0 && Math.hypot(event.x - pressed.x, event.y - pressed.y) > 3;
    if ((dragged || event.detail > 1) && getSelection()?.isCollapsed === false) return;
    event.preventDefault();
    pick(event.target instanceof HTMLAnchorElement ? element(event.target.hash.slice(1)) : null);
  });
}

/** @param {Run} run */
function linkWords(run) {
  for (const finding of run.data.findings) {
    onPick(cardOf(run, finding), (line) => {
      selectFinding(run, finding);
      if (line) revealLines([line]);
      if (line && !hasSidePanes()) revealInPage(line.closest(".source") ?? line);
      else revealPicture(run);
    });
  }
  for (const line of document.querySelectorAll(`.source[data-run="${run.number}"] .active`)) {
    onPick(line, () => {
      selectLine(run, line.id);
      if (hasSidePanes()) revealPicture(run);
    });
  }
}
