// The stretch of time that the timelines show.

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

/** The part of a canvas that names the rows. */
function labelWidth() {
  return innerWidth < 600 && !page.printing ? 74 : 100;
}

/** @param {Run} run */
function plotWidth(run) {
  return Math.max(run.canvas.clientWidth - labelWidth(), 1);
}

/**
 * @param {Run} run
 * @param {number} clientX in the window
 */
function timeAt(run, clientX) {
  const x = clientX - run.canvas.getBoundingClientRect().left - labelWidth();
  return page.view.start + (x / plotWidth(run)) * (page.view.end - page.view.start);
}

/**
 * Moves the view until it holds all of these items, at a size that can be seen.
 * @param {Iterable<Item>} items
 */
function frame(items) {
  const all = extent(items);
  if (!all) return;
  const length = all.end - all.start;
  const shown = page.view.end - page.view.start;
  const slack = length / 50;
  if (length < shown / 100) setView(all.start - 5 * length, all.end + 5 * length);
  else if (length - 2 * slack > shown) setView(all.start, all.end);
  else if (all.start + slack < page.view.start || all.end - slack > page.view.end) {
    setView((all.start + all.end - shown) / 2, (all.start + all.end + shown) / 2);
  }
}
