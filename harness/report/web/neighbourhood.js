// Chooses the part of the dependency graph that is drawn. A step is an operation, or a call that
// has an edge: a record, a wait for an event, or a wait by the host.

// A phase of up to MOST_STEPS is drawn whole, and of a longer one only NEAR_STEPS, since more
// would not be read. docs/formats.md states these limits.
const MOST_STEPS = 40;
const NEAR_STEPS = 16;
const MOST_NEIGHBOURS = 6;

/**
 * @typedef {{from: Item, to: Item, tie: number}} Edge
 * @typedef {object} EdgeIndex
 * @property {Int32Array} firsts by item: where its edges begin in `places`
 * @property {Int32Array} places in RunData.edges
 * @property {number} steps how many there are
 */

/** @type {Map<Run, EdgeIndex>} */
const edgeIndexes = new Map();

/**
 * Its call's place among the calls; -1 if it has none.
 * @param {Item} item
 */
function orderOf(item) {
  return item.kind === CALL || item.kind === WAIT ? item.index : item.call;
}

/** @param {Item} item */
function isSubmitted(item) {
  return item.kind < CALL && item.call >= 0;
}

/** @param {Run} run */
function edgeIndexOf(run) {
  const known = edgeIndexes.get(run);
  if (known) return known;
  const { edges } = run.data;
  /** @type {(visit: (item: number, place: number) => void) => void} */
  const eachEnd = (visit) => {
    for (let place = 0; place < edges.length; place += 3) {
      visit(edges[place], place);
      visit(edges[place + 1], place);
    }
  };
  const firsts = new Int32Array(run.items.length + 1);
  eachEnd((item) => ++firsts[item]);
  let steps = 0;
  for (const item of run.items) if (firsts[item.index] > 0 || isSubmitted(item)) ++steps;
  for (let at = 1; at < firsts.length; ++at) firsts[at] += firsts[at - 1];
  // Each entry counts down from its item's end to its start.
  const places = new Int32Array(firsts[run.items.length]);
  eachEnd((item, place) => (places[--firsts[item]] = place));
  const index = { firsts, places, steps };
  edgeIndexes.set(run, index);
  return index;
}

/**
 * The edges into and out of an item.
 * @param {Run} run
 * @param {Item} item
 * @returns {Edge[]}
 */
function edgesAt(run, item) {
  const { firsts, places } = edgeIndexOf(run);
  return Array.from(places.subarray(firsts[item.index], firsts[item.index + 1]), (place) => {
    const [from, to, tie] = run.data.edges.slice(place, place + 3);
    return { from: run.items[from], to: run.items[to], tie };
  });
}

/**
 * @param {Run} run
 * @param {Item} item
 */
function neighboursOf(run, item) {
  return edgesAt(run, item).map(({ from, to }) => (from === item ? to : from));
}

/**
 * The operations that were submitted just before and after a call.
 * @param {Run} run
 * @param {number} call
 */
function operationsAround(run, call) {
  const next = run.items.findIndex((item) => isSubmitted(item) && item.call >= call);
  if (next < 0) return [];
  return run.items.slice(Math.max(next - MOST_STEPS, 0), next + MOST_STEPS + 1).filter(isSubmitted);
}

/**
 * The seeds; what is within two edges of them; and then what was submitted nearest to them in the
 * same phase, an edge at a time, so that whole chunks are taken. It stops just past MOST_STEPS.
 * @param {Run} run
 * @param {Item[]} seeds
 */
function stepsByNearness(run, seeds) {
  const first = orderOf(seeds[0]);
  const phase = run.data.phases.find(({ firstCall, endCall }) => firstCall <= first && first < endCall);
  const inPhase = (/** @type {Item} */ item) =>
    !phase || (phase.firstCall <= orderOf(item) && orderOf(item) < phase.endCall);
  const distance = (/** @type {Item} */ item) =>
    Math.min(...seeds.map((seed) => Math.abs(orderOf(item) - orderOf(seed))));
  /** @type {(one: Item, other: Item) => number} */
  const nearer = (one, other) => distance(one) - distance(other);

  const chosen = new Set(seeds);
  /** @type {Map<Item, number>} edges from a seed, counted up to 3 */
  const frontier = new Map();
  /** @type {(item: Item, depth: number) => void} */
  const reachFrom = (item, depth) => {
    // The host's waits touch everything, so only one that is a seed leads on.
    if (depth > 0 && !item.stream) return;
    const others = neighboursOf(run, item).filter((other) => !chosen.has(other) && inPhase(other));
    for (const other of others.sort(nearer).slice(0, MOST_NEIGHBOURS)) {
      frontier.set(other, Math.min(frontier.get(other) ?? 3, depth + 1));
    }
  };
  for (const seed of seeds) reachFrom(seed, 0);
  const spare = operationsAround(run, first).filter(inPhase).sort(nearer);
  while (chosen.size <= MOST_STEPS) {
    const [best] = [...frontier].sort((one, other) => one[1] - other[1] || nearer(one[0], other[0]));
    const [item, depth] = best ?? [spare.find((other) => !chosen.has(other)), 3];
    if (!item) break;
    frontier.delete(item);
    chosen.add(item);
    reachFrom(item, depth);
  }
  return [...chosen];
}

/**
 * @param {Run} run
 * @param {Item[]} seeds
 */
function neighbourhood(run, seeds) {
  const nearest = stepsByNearness(run, seeds);
  const isWhole = nearest.length <= MOST_STEPS;
  const steps = new Set(isWhole ? nearest : nearest.slice(0, NEAR_STEPS));
  /** A record or a wait says nothing without the work that it holds back. */
  const leadsNowhere = (/** @type {Item} */ step) =>
    step.kind >= CALL &&
    step.stream &&
    !seeds.includes(step) &&
    !edgesAt(run, step).some(({ from, to }) => from === step && steps.has(to));
  const latestFirst = [...steps].sort((one, other) => orderOf(other) - orderOf(one));
  for (const step of latestFirst) if (!isWhole && leadsNowhere(step)) steps.delete(step);
  return latestFirst.filter((step) => steps.has(step)).reverse();
}
