// The keys that move the view, and step from bar to bar.

/** @param {Run} run */
function listenToKeys(run) {
  /** @type {{row: Row, index: number} | null} */
  let cursor = null;
  /** @type {(rowsDown: number, itemsOn: number) => void} */
  const step = (rowsDown, itemsOn) => {
    const rows = shownRows(run);
    const clamp = (/** @type {number} */ at, /** @type {unknown[]} */ list) =>
      Math.max(0, Math.min(at, list.length - 1));
    const row = rows[clamp(cursor ? rows.indexOf(cursor.row) + rowsDown : 0, rows)];
    if (!row) return;
    const time = cursor ? cursor.row.items[cursor.index].start : page.view.start;
    const index = cursor?.row === row ? cursor.index + itemsOn : firstEndingAfter(row.items, time);
    cursor = { row, index: clamp(index, row.items) };
    const item = row.items[cursor.index];
    selectItem(run, item);
    frame([item]);
  };
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    ArrowLeft: () => pan(-0.15),
    ArrowRight: () => pan(0.15),
    ArrowUp: () => step(-1, 0),
    ArrowDown: () => step(1, 0),
    "+": () => zoom(1 / 2),
    "=": () => zoom(1 / 2),
    "-": () => zoom(2),
    0: goHome,
    n: () => step(0, 1),
    p: () => step(0, -1),
  };
  run.canvas.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
