// Scrolls the page and its panes so that what is picked can be seen.

/**
 * Scrolls only the pane, to as many of the targets as fit beside the first.
 * @param {Element[]} targets
 * @param {number} covered by a sticky heading, at the pane's top
 */
function revealInPane(targets, covered = 0) {
  const pane = targets[0]?.closest(".source, .pane");
  if (!pane) return;
  const outer = pane.getBoundingClientRect();
  const [from, to] = [outer.top + covered + 4, outer.bottom - 4];
  let { top, bottom } = targets[0].getBoundingClientRect();
  for (const box of targets.map((target) => target.getBoundingClientRect())) {
    if (Math.max(bottom, box.bottom) - Math.min(top, box.top) > to - from) continue;
    [top, bottom] = [Math.min(top, box.top), Math.max(bottom, box.bottom)];
  }
  if (top >= from && bottom <= to) return;
  pane.scrollTop += top - from - Math.max(0, (to - from - (bottom - top)) / 2);
}

/** @param {Element[]} lines */
function revealLines(lines) {
  revealInPane(lines, lines[0]?.parentElement?.querySelector(".file")?.clientHeight);
}

/** @param {Element[]} cards */
function revealCards(cards) {
  const folded = cards[0]?.closest("details");
  if (folded) folded.open = true;
  revealInPane(cards);
}

/** The height of the window, without what the details cover. */
function freeHeight() {
  return innerHeight - element("details").offsetHeight - 16;
}

/** @param {Element} target */
function isMostlyInView(target) {
  const { top, bottom, height } = target.getBoundingClientRect();
  const seen = Math.min(bottom, freeHeight()) - Math.max(top, 0);
  return seen > 0.8 * Math.min(height, freeHeight());
}

/**
 * Scrolls the page as little as it takes; a target that is too tall shows its top.
 * @param {Element} target
 */
function revealInPage(target) {
  const { top, bottom } = target.getBoundingClientRect();
  scrollBy(0, Math.min(top - 8, Math.max(bottom - freeHeight(), 0)));
}

/** @param {Run} run */
function unfold(run) {
  if (!run.folded) return;
  run.folded = false;
  element("unfold").remove();
  drawAll();
}

/** The earlier run gives up its streams where they would push the later one out of the window. */
function foldRunBefore() {
  const [before, after] = page.runs;
  if (!after || after.canvas.getBoundingClientRect().top + scrollY < (2 * innerHeight) / 3) return;
  before.folded = true;
  const button = Object.assign(create("button", "", "Show its streams"), { id: "unfold" });
  button.addEventListener("click", () => unfold(before));
  before.canvas.parentElement?.querySelector("figcaption")?.append(" ", button);
  drawAll();
}

/** @param {Run} run */
function revealTimeline(run) {
  revealInPage(run.canvas.parentElement ?? run.canvas);
}

/**
 * A reader who is looking at the graph stays there.
 * @param {Run} run
 */
function revealPicture(run) {
  if (!isMostlyInView(element("graph-picture"))) revealTimeline(run);
}

/** Whether the findings and the source are beside the timeline, and not under it. */
function hasSidePanes() {
  return getComputedStyle(element("side")).position === "sticky";
}

function showOtherPicture() {
  if (!isMostlyInView(element("graph-picture"))) revealInPage(element("graph"));
  else if (page.selection) revealTimeline(page.selection.run);
}

/**
 * Makes this the run whose source is shown.
 * @param {Run} run
 */
function showSourceOf(run) {
  for (const source of document.querySelectorAll(".source")) {
    source.toggleAttribute("hidden", source.getAttribute("data-run") !== String(run.number));
  }
  for (const button of document.querySelectorAll("[data-show]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-show") === String(run.number)));
  }
}

/**
 * The line to open on: a fault, else a change, else a note, else where the work is submitted.
 * @param {Run} run
 */
function openingLine(run) {
  const source = document.querySelector(`.source[data-run="${run.number}"]`);
  const atFindings = run.data.findings.flatMap(({ lines }) => lines.slice(0, 1)).map(element);
  const work = run.items.find((item) => item.kind < CALL && item.start >= 0 && item.site.lines.length > 0);
  return (
    atFindings.find((line) => line.matches(".error, .warning")) ??
    source?.querySelector(".active:is(.added, .removed)") ??
    source?.querySelector(".added, .removed") ??
    atFindings[0] ??
    (work ? element(work.site.lines[work.site.lines.length - 1]) : source?.querySelector(".active"))
  );
}

/** @param {Run} run */
function openOn(run) {
  showSourceOf(run);
  const line = openingLine(run);
  if (line) revealLines([line]);
  showGraph(run, []);
}
