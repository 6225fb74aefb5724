// Starts the page.

function fillLegend() {
  /** @type {(label: string, colour: string, glyph?: string) => void} */
  const add = (label, colour, glyph = "") => {
    const swatch = document.createElement("i");
    swatch.textContent = glyph;
    swatch.style[glyph ? "color" : "background"] = `var(${colour})`;
    element("legend").appendChild(document.createElement("li")).append(swatch, label);
  };
  const some = (/** @type {(run: Run) => boolean} */ holds) => page.runs.some(holds);
  KINDS.forEach(({ label, colour }, kind) => {
    if (some((run) => run.items.some((item) => item.kind === kind))) add(label, colour);
  });
  if (some((run) => [...run.overlaps.values()].some((spans) => spans.length > 0))) {
    add("copy and kernel overlap", "--overlap-band");
  }
  if (some((run) => run.data.links.length > 0)) add("event", "--text", "→");
  if (some((run) => run.data.findings.some((finding) => finding.races.length > 0))) {
    add("missing order", "--error", "⇢");
  }
}

/** @param {string} group */
function bindToggle(group) {
  const box = /** @type {HTMLInputElement} */ (element(`show-${group}`));
  const present = page.runs.some((run) => run.data.lanes.some((lane) => lane.group === group));
  box.closest("label")?.toggleAttribute("hidden", !present);
  const apply = () => {
    if (box.checked) page.hidden.delete(group);
    else page.hidden.add(group);
    drawSoon();
  };
  box.addEventListener("change", apply);
  apply();
}

function bindTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let flipped = false;
  const apply = () => {
    const dark = system.matches !== flipped && !page.printing;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    drawAll();
  };
  system.addEventListener("change", apply);
  element("theme").addEventListener("click", () => {
    flipped = !flipped;
    apply();
  });
  for (const name of ["beforeprint", "afterprint"]) {
    addEventListener(name, () => {
      page.printing = name === "beforeprint";
      clearSelection();
      apply();
    });
  }
  apply();
}

function start() {
  /** @type {RunData[]} */
  const data = JSON.parse(element("runs").textContent ?? "");
  page.runs = data.map(makeRun);
  bounds.all = extent(() => true) ?? bounds.all;
  const until = Math.max(...data.map((run) => run.until));
  const isMainWork = (/** @type {Item} */ item) =>
    item.kind < CALL && item.start >= 0 && item.start <= until;
  bounds.home = extent((item) => isMainWork(item) || item.start === 0) ?? bounds.all;
  goHome();
  for (const run of page.runs) {
    listenToPointer(run);
    listenToKeys(run);
    linkWords(run);
  }
  fillLegend();
  ["streams", "ideal"].forEach(bindToggle);
  bindTheme();
  element("zoom-in").addEventListener("click", () => zoom(1 / 2));
  element("zoom-out").addEventListener("click", () => zoom(2));
  element("zoom-home").addEventListener("click", goHome);
  addEventListener("resize", drawSoon);
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    clearSelection();
    showTip("");
  });
  const main = page.runs[page.runs.length - 1];
  const line = main.data.findings.find((finding) => finding.lines.length > 0)?.lines[0];
  const firstCall = document.querySelector(`.source[data-run="${main.number}"] .active`)?.id;
  const opening = line ?? firstCall;
  if (opening) reveal(element(opening));
}

start();
