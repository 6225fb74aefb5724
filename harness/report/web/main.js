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
  if (some((run) => run.data.findings.some(isRace))) add("missing edge", "--error", "⇢");
  if (some((run) => run.chunks.size > 0)) add("chunk number", "--text", "0");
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

function bindButtons() {
  /** @type {Record<string, () => void>} */
  const actions = {
    "zoom-in": () => zoom(1 / 2),
    "zoom-out": () => zoom(2),
    "zoom-home": goHome,
    "zoom-all": () => setView(bounds.all.start, bounds.all.end),
    previous: () => stepOccurrence(-1),
    next: () => stepOccurrence(1),
    "other-picture": showOtherPicture,
    close: clearSelection,
  };
  for (const [id, action] of Object.entries(actions)) element(id).addEventListener("click", action);
  for (const button of document.querySelectorAll("[data-show]")) {
    const run = page.runs[Number(button.getAttribute("data-show"))];
    button.addEventListener("click", () => {
      clearSelection();
      openOn(run);
    });
  }
  const main = page.runs[page.runs.length - 1];
  for (const target of document.querySelectorAll("[data-phase]")) {
    const phase = main.data.phases[Number(target.getAttribute("data-phase"))];
    target.addEventListener("click", () => selectPhase(main, main.items[phase.item]));
  }
}

function findBounds() {
  bounds.all = extent(page.runs.flatMap((run) => extent(run.items) ?? [])) ?? bounds.all;
  /** @type {(item: Item, run: Run) => boolean} */
  const isMainWork = (item, run) =>
    item.kind < CALL && item.start >= 0 && item.start <= run.data.until;
  const work = page.runs.flatMap((run) => run.items.filter((item) => isMainWork(item, run)));
  bounds.home = (work.length > 0 && extent([...work, { start: 0, end: 0 }])) || bounds.all;
}

function start() {
  /** @type {RunData[]} */
  const data = JSON.parse(element("runs").textContent ?? "");
  page.runs = data.map(makeRun);
  findBounds();
  goHome();
  for (const run of page.runs) {
    listenToPointers(run);
    listenToWheel(run);
    listenToKeys(run);
    linkWords(run);
  }
  fillLegend();
  ["streams", "ideal"].forEach(bindToggle);
  bindTheme();
  bindButtons();
  foldRunBefore();
  addEventListener("resize", drawSoon);
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    clearSelection();
    showTip("");
  });
  openOn(page.runs[page.runs.length - 1]);
}

start();
