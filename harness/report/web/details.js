// The line of details that stays at the foot of the window while something is picked.

/**
 * Its whole name; its times, as precise as a pixel is now; and the rest.
 * @param {Run} run
 * @param {Item} item
 * @returns {[string, string]}
 */
function describe(run, item) {
  const perPixel = (page.view.end - page.view.start) / plotWidth(run);
  const length = item.end - item.start;
  const finest = Math.min(perPixel, length / 100 || perPixel);
  const size = Math.max(Math.abs(item.start), Math.abs(item.end));
  const [from, to] = [item.start, item.end].map((time) => formatTime(time, finest, size));
  const parts = [`${formatTime(length, finest)}, from ${from} to ${to}`];
  if (item.bytes > 0) parts.push(formatBytes(item.bytes));
  if (run.chunks.has(item.index)) parts.push(`chunk ${run.chunks.get(item.index)}`);
  if (item.stream) parts.push(item.stream.label);
  if (item.kind === WAIT) parts.push("the host waits for the device");
  if (item.kind === RANGE) parts.push("a named range, from its first CUDA call to its last");
  if (run.data.lanes.some((lane) => lane.id === item.lane && lane.group === "ideal")) {
    parts.push("predicted");
  }
  if (item.site.label) parts.push(item.site.label);
  return [item.name, parts.join(" · ")];
}

/** The times follow the zoom. */
function updateTimes() {
  const times = document.getElementById("times");
  if (!times || !page.selection?.bar) return;
  const [, text] = describe(page.selection.run, page.selection.bar);
  if (times.textContent !== text) times.textContent = text;
}

/** @param {FindingData} finding */
function describeOccurrences({ count, occurrences }) {
  if (occurrences.length === 0) return "It names no one call of the run that is drawn.";
  const times = `It happens ${countOf(Math.max(count, occurrences.length), "time")}`;
  if (count > occurrences.length) return `${times}; ${occurrences.length} of them are marked ▼.`;
  return `${times}, each marked ▼.`;
}

/**
 * On a narrow screen the finding and its line are far away, so the details repeat them.
 * @param {Picked} picked
 */
function repeatedWords({ run, finding, lines }) {
  const words = [];
  if (finding) words.push(create("p", "", cardOf(run, finding).querySelector("p")?.textContent ?? ""));
  if (lines.length > 0) {
    const [number, code] = [...element(lines[0]).children].map((part) => part.textContent.trim());
    words.push(create("code", "", `${number}  ${code}`));
  }
  return create("div", "when-narrow", ...words);
}

/** @param {Picked} picked */
function fillDetails(picked) {
  const { run, finding, bar, occurrence } = picked;
  const text = element("details-text");
  text.replaceChildren();
  if (finding) {
    const name = cardOf(run, finding).querySelector("button")?.textContent ?? "";
    text.append(create("p", "", create("b", "", name), " ", bar ? "" : describeOccurrences(finding)));
  }
  if (bar) {
    const [name, rest] = describe(run, bar);
    const times = Object.assign(create("span", "", rest), { id: "times" });
    text.append(create("p", "", create("b", "name", name), " ", times));
  }
  if (!finding && !bar) {
    const calls = [...picked.items].filter((item) => item.kind >= CALL).length;
    const made = `${countOf(calls, "call")} and ${countOf(picked.items.size - calls, "operation")}`;
    text.append(create("p", "", create("b", "", "This line"), ` has ${made} on the timeline.`));
  }
  text.append(repeatedWords(picked));

  const count = finding?.occurrences.length ?? 0;
  element("stepper").hidden = count < 2;
  element("occurrence").textContent =
    occurrence === undefined ? `all ${count}` : `${occurrence + 1} of ${count}`;
  element("other-picture").hidden = element("graph").hidden;
  element("details").hidden = false;
}
