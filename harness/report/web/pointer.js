// The mouse and the fingers on a timeline.

/** How many pixels away a thin bar can be pointed at from, and how far a click may slip. */
const reachOf = (/** @type {PointerEvent} */ event) => (event.pointerType === "touch" ? 10 : 3);

/**
 * The item under the pointer, or else the nearest within reach.
 * @param {Run} run
 * @param {PointerEvent} event
 * @returns {Item | undefined}
 */
function itemAt(run, event) {
  const box = run.canvas.getBoundingClientRect();
  if (event.clientX < box.left + labelWidth()) return undefined;
  const y = event.clientY - box.top;
  const time = timeAt(run, event.clientX);
  const perPixel = timeAt(run, event.clientX + 1) - time;
  let nearest;
  let least = reachOf(event);
  for (const { top, height, items } of shownRows(run)) {
    const next = firstEndingAfter(items, time);
    for (const item of items.slice(Math.max(next - 1, 0), next + 1)) {
      const across = Math.max(item.start - time, time - item.end, 0) / perPixel;
      const distance = Math.hypot(across, Math.max(top - y, y - top - height, 0));
      if (distance < least) [nearest, least] = [item, distance];
    }
  }
  return nearest;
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

/**
 * One pointer drags the view and two pinch it: the times under them stay under them.
 * @param {Run} run
 */
function listenToPointers(run) {
  const { canvas } = run;
  /** @type {Map<number, {x: number, y: number}>} */
  const held = new Map();
  let moved = false;
  const grip = () => {
    const [one, other = one] = held.values();
    const spread = Math.hypot(one.x - other.x, one.y - other.y);
    return { middle: (one.x + other.x) / 2, spread: Math.max(spread, 20) };
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    held.set(event.pointerId, { x: event.clientX, y: event.clientY });
    moved = held.size > 1;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = held.get(event.pointerId);
    const item = last ? undefined : itemAt(run, event);
    showTip(item ? describe(run, item).join("\n") : "", event.clientX, event.clientY);
    if (!last || (!moved && Math.abs(event.clientX - last.x) <= reachOf(event))) return;
    moved = true;
    const before = grip();
    held.set(event.pointerId, { x: event.clientX, y: event.clientY });
    const after = grip();
    zoom(before.spread / after.spread, timeAt(run, before.middle));
    pan((before.middle - after.middle) / plotWidth(run));
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!held.delete(event.pointerId) || moved) return;
    const item = itemAt(run, event);
    if (item) selectItem(run, item);
    else clearSelection();
    // The details must not cover the bar that they are of.
    if (item) scrollBy(0, Math.max(0, event.clientY + 12 - freeHeight()));
  });
  canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => showTip(""));
  canvas.addEventListener("dblclick", (event) => zoom(1 / 4, timeAt(run, event.clientX)));
}

/** @param {Run} run */
function listenToWheel(run) {
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    // A plain wheel scrolls the page. A touchpad's pinch arrives as a wheel with Ctrl.
    const turn = Math.max(-60, Math.min(event.deltaY, 60));
    if (event.ctrlKey || event.metaKey) zoom(1.008 ** turn, timeAt(run, event.clientX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / plotWidth(run));
    else return;
    event.preventDefault();
  };
  run.canvas.addEventListener("wheel", onWheel, { passive: false });
}
