// Draws the dependency graph around what is picked, with the edges that races lack.

/** As `Tie` in dependencies.h, and then the edge that is not there. */
const TIES = [
  { name: "sequence", label: "same stream, graph or thread" },
  { name: "event", label: "event" },
  { name: "barrier", label: "null-stream barrier" },
  { name: "host", label: "the host waits" },
  { name: "in-practice", label: "waits in practice, but CUDA does not promise it" },
  { name: "missing", label: "missing edge: these touch the same bytes" },
];
const [, , , HOST, IN_PRACTICE, MISSING] = TIES.keys();

/** @type {{run: Run, layout: GraphLayout, nodes: Map<Item, Element>} | null} */
let drawnGraph = null;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Whether a longer path of promised edges has the same ends.
 * @param {Edge} edge
 * @param {Edge[]} edges
 */
function isImplied(edge, edges) {
  const others = edges.filter((other) => other !== edge && other.tie !== IN_PRACTICE);
  const reached = new Set([edge.from]);
  for (const step of reached) for (const { from, to } of others) if (from === step) reached.add(to);
  return reached.has(edge.to);
}

/**
 * A wait by the host touches every stream, so it keeps only the edges that say something new.
 * @param {Run} run
 * @param {Item[]} steps
 * @returns {(Edge & {certain?: boolean})[]}
 */
function edgesAmong(run, steps) {
  const shown = new Set(steps);
  const all = steps.flatMap((step) =>
    edgesAt(run, step).filter(({ from, to }) => to === step && shown.has(from)),
  );
  const touchesHost = (/** @type {Edge} */ edge) => edge.tie === HOST || !edge.to.stream;
  const present = all.filter((edge) => !touchesHost(edge) || !isImplied(edge, all));
  const missing = run.data.findings.flatMap(({ occurrences, certain }) =>
    occurrences
      .flatMap(({ races }) => races)
      .map(([from, to]) => ({ from: run.items[from], to: run.items[to], tie: MISSING, certain })),
  );
  return [...present, ...missing.filter(({ from, to }) => shown.has(from) && shown.has(to))];
}

/**
 * @param {GraphLayout} layout
 * @param {Edge & {certain?: boolean}} edge
 * @param {boolean} labelled
 */
function drawEdge(layout, { from, to, tie, certain }, labelled) {
  const [start, end] = [layout.boxes.get(from), layout.boxes.get(to)];
  if (!start || !end) return "";
  const { path, head, middle } = routeEdge(layout, start, end);
  const group = shape(
    "g",
    { class: `edge ${TIES[tie].name}` },
    shape("title", {}, `${start.label} → ${end.label}: ${TIES[tie].label}`),
    shape("path", { d: path }),
    shape("path", { d: head, class: "head" }),
  );
  if (labelled) group.append(shape("text", middle, certain ? "missing" : "missing?"));
  return group;
}

/**
 * @param {Run} run
 * @param {GraphLayout} layout
 * @param {Box} box
 */
function drawStep(run, layout, { item, label, x, y, width }) {
  const line = /:(\d+)$/.exec(item.site.label)?.[1];
  const node = shape(
    "g",
    { class: item.kind < CALL ? "step" : "step call", role: "button", tabindex: 0 },
    shape("title", {}, `${item.name}\n${item.site.label}`),
    shape("rect", { x, y: y - STEP_HEIGHT / 2, width, height: STEP_HEIGHT, rx: item.kind < CALL ? 4 : 12 }),
    shape("text", { x: x + width / 2, y: line ? y - 6 : y }, label),
  );
  node.style.setProperty("--fill", `var(${KINDS[item.kind].colour})`);
  if (line) node.append(shape("text", { x: x + width / 2, y: y + 8, class: "where" }, `line ${line}`));
  const cut = edgesAt(run, item).filter(({ from, to }) => !layout.boxes.has(from === item ? to : from));
  const dots = (/** @type {number} */ at) => shape("text", { x: at, y: y + 9, class: "more" }, "…");
  if (cut.some(({ to }) => to === item)) node.append(dots(x - 8));
  if (cut.some(({ from }) => from === item)) node.append(dots(x + width + 8));
  const pick = () => {
    selectItem(run, item);
    frame([item]);
  };
  node.addEventListener("click", pick);
  node.addEventListener("keydown", ({ key }) => key === "Enter" && pick());
  return node;
}

/**
 * @param {Run} run
 * @param {Item[]} seeds
 */
function drawGraph(run, seeds) {
  const steps = neighbourhood(run, seeds);
  const edges = edgesAmong(run, steps);
  const layout = layOutGraph(run, steps, edges);
  const { width, height, rows, boxes } = layout;
  const nodes = new Map([...boxes].map(([item, box]) => [item, drawStep(run, layout, box)]));
  const bands = rows
    .filter((_, index) => index % 2 === 0)
    .map((row) => shape("rect", { class: "band", y: row.top, width: "100%", height: row.height }));
  // Of the missing edges into one step, only the last says so.
  const lastInto = new Map(edges.filter(({ tie }) => tie === MISSING).map((edge) => [edge.to, edge]));
  const lines = edges.map((edge) => drawEdge(layout, edge, lastInto.get(edge.to) === edge));
  const labels = rows.map((row) => {
    const label = create("div", "", row.label);
    label.style.height = `${row.height}px`;
    return label;
  });
  element("graph-picture").replaceChildren(
    create("div", "rows", ...labels),
    create("div", "scroller", shape("svg", { width, height }, ...bands, ...lines, ...nodes.values())),
  );

  const ties = [...new Set(edges.map(({ tie }) => tie))].sort();
  const key = ties.map((tie) => create("li", `edge ${TIES[tie].name}`, create("i", ""), TIES[tie].label));
  element("graph-legend").replaceChildren(...key);
  const all = edgeIndexOf(run).steps;
  const caption =
    steps.length >= all
      ? `All ${countOf(all, "step")}.`
      : `${steps.length} of ${countOf(all, "step")}, around ${stepLabel(run, seeds[0])}. ` +
        "Pick a finding, a bar or a step with “…” to see others.";
  const isWide = width > (element("graph-picture").lastElementChild?.clientWidth ?? width);
  element("graph-caption").textContent = caption + (isWide ? " It scrolls sideways." : "");
  return { run, layout, nodes };
}

/**
 * The first race, else the first finding, else the start of the work.
 * @param {Run} run
 */
function openingSteps(run) {
  const findings = run.data.findings.filter(({ occurrences }) => occurrences.length > 0);
  const finding = findings.find(isRace) ?? findings[0];
  const atFault = (finding?.occurrences[0].items ?? []).map((index) => run.items[index]);
  const firstCall = run.data.phases[run.data.shownPhase]?.firstCall ?? 0;
  const first = run.items.find((item) => isSubmitted(item) && item.call >= firstCall);
  const steps = stepsAmong(run, atFault);
  return steps.length > 0 || !first ? steps : [first];
}

/**
 * Those that the graph can draw. A wait that found no record has no edge, and is drawn without.
 * @param {Run} run
 * @param {Item[]} items
 */
function stepsAmong(run, items) {
  const isStep = (/** @type {Item} */ item) =>
    isSubmitted(item) || (orderOf(item) >= 0 && item.stream) || edgesAt(run, item).length > 0;
  return items.filter(isStep).slice(0, NEAR_STEPS / 2);
}

/**
 * Keeps the picture as it is while that holds these items with all their neighbours.
 * @param {Run} run
 * @param {Item[]} focus
 */
function showGraph(run, focus) {
  const wanted = stepsAmong(run, focus);
  const seeds = wanted.length > 0 ? wanted : openingSteps(run);
  element("graph").hidden = seeds.length === 0;
  if (seeds.length === 0) return;
  const needed = wanted.flatMap((step) => [step, ...neighboursOf(run, step)]);
  const isNew = drawnGraph?.run !== run || !needed.every((step) => drawnGraph?.nodes.has(step));
  if (isNew || !drawnGraph) drawnGraph = drawGraph(run, seeds);
  const { layout, nodes } = drawnGraph;
  for (const [item, node] of nodes) {
    node.classList.toggle("picked", page.selection?.items.has(item) ?? false);
  }
  const scroller = element("graph-picture").querySelector(".scroller");
  const boxes = seeds.flatMap((seed) => layout.boxes.get(seed) ?? []);
  if (!scroller || boxes.length === 0) return;
  const left = Math.min(...boxes.map((box) => box.x));
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  if (left < scroller.scrollLeft || right > scroller.scrollLeft + scroller.clientWidth) {
    const middle = (left + right - scroller.clientWidth) / 2;
    scroller.scrollLeft = Math.max(middle, boxes[0].x + boxes[0].width + 8 - scroller.clientWidth);
  }
}
