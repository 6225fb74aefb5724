// Links findings, source lines and bars: picking one of them picks the others.

/**
 * Scrolls only the element's own pane, so that the page stays where the reader has it.
 * @param {HTMLElement} target
 */
function reveal(target) {
  const folded = target.closest("details");
  if (folded) folded.open = true;
  const pane = target.closest(".source, .findings");
  if (!pane) return;
  const [inner, outer] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top >= outer.top + 32 && inner.bottom <= outer.bottom) return;
  pane.scrollTop += inner.top - outer.top - Math.max(0, (outer.height - inner.height) / 3);
}

function clearSelection() {
  page.selection = null;
  for (const run of page.runs) for (const row of run.rows) row.picked = [];
  for (const marked of document.querySelectorAll(".picked")) {
    marked.classList.remove("picked");
    marked.querySelector("button")?.setAttribute("aria-pressed", "false");
  }
  drawSoon();
}

/**
 * @param {Run} run
 * @param {Item[]} items
 * @param {string[]} lines
 * @param {FindingData[]} findings
 */
function select(run, items, lines, findings) {
  clearSelection();
  const picked = new Set(items);
  page.selection = { run, items: picked, findings };
  for (const row of run.rows) row.picked = row.items.filter((item) => picked.has(item));
  const cards = findings.map((one) => `finding-${run.number}-${run.data.findings.indexOf(one)}`);
  for (const ids of [lines, cards]) {
    for (const marked of ids.map(element)) {
      marked.classList.add("picked");
      marked.querySelector("button")?.setAttribute("aria-pressed", "true");
    }
    if (ids.length > 0) reveal(element(ids[0]));
  }
}

/**
 * Moves the view to the first of these items, unless one of them can be seen already.
 * @param {Item[]} items
 */
function bringIntoView(items) {
  const { start, end } = page.view;
  const length = end - start;
  const seen = (/** @type {Item} */ item) =>
    item.end > start && item.start < end && item.end - item.start > length / 2000;
  if (items.length === 0 || items.some(seen)) return;
  const [first] = items;
  const own = Math.max(first.end - first.start, 1000);
  const wanted = own > length / 2000 ? length : own * 50;
  const middle = first.start + Math.min(own, wanted) / 2;
  setView(middle - wanted / 2, middle + wanted / 2);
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
 */
function selectFinding(run, finding) {
  const own = finding.items.map((index) => run.items[index]);
  const items = own.length > 0 ? own : itemsAt(run, finding.lines);
  select(run, items, finding.lines, [finding]);
  const picked = new Set(items);
  const all = extent((item) => picked.has(item));
  const length = all ? all.end - all.start : Infinity;
  if (all && length < (page.view.end - page.view.start) / 10) {
    setView(all.start - 2 * length, all.end + 2 * length);
  }
  bringIntoView(items);
}

/**
 * @param {Run} run
 * @param {string} line
 */
function selectLine(run, line) {
  const items = itemsAt(run, [line]);
  const findings = run.data.findings.filter((finding) => finding.lines.includes(line));
  select(run, items, [line], findings);
  bringIntoView(items);
}

/**
 * An operation is picked with its call, and a call with its operations.
 * @param {Run} run
 * @param {Item} item
 */
function selectItem(run, item) {
  const index = run.items.indexOf(item);
  const items = run.items.filter(
    (other, at) => other === item || other.call === index || at === item.call,
  );
  const findings = run.data.findings.filter(
    (finding) =>
      finding.items.some((at) => items.includes(run.items[at])) ||
      item.site.lines.includes(finding.lines[0]),
  );
  select(run, items, item.site.lines, findings);
}

/** @param {Run} run */
function linkWords(run) {
  /** @type {(target: Element, pick: () => void) => void} */
  const onPick = (target, pick) =>
    target.addEventListener("click", (event) => {
      if (getSelection()?.isCollapsed === false) return; // the reader is copying text
      const followsLink = event.target instanceof HTMLAnchorElement;
      if (target.classList.contains("picked") && !followsLink) clearSelection();
      else pick();
    });
  run.data.findings.forEach((finding, index) =>
    onPick(element(`finding-${run.number}-${index}`), () => selectFinding(run, finding)),
  );
  for (const line of document.querySelectorAll(`.source[data-run="${run.number}"] .active`)) {
    onPick(line, () => selectLine(run, line.id));
  }
}
