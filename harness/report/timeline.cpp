#include "report/timeline.h"

#include <algorithm>

namespace overlab::report {

Bar bar_of(OperationKind kind) {
  if (kind == OperationKind::kernel) return Bar::kernel;
  if (kind == OperationKind::upload) return Bar::upload;
  if (kind == OperationKind::download) return Bar::download;
  return on_host(kind) ? Bar::host_work : Bar::other_copy;
}

std::string_view to_string(Bar bar) {
  constexpr std::string_view names[] = {"upload",    "kernel",    "download", "copy, set",
                                        "host work", "migration", "call",     "host waits",
                                        "phase",     "range"};
  return names[static_cast<int>(bar)];
}

std::string_view label_of(const Operation& operation, const Trace& trace) {
  if (operation.name != none) return trace.name(operation.name);
  switch (operation.kind) {
    case OperationKind::device_copy:
      return "device copy";
    case OperationKind::host_copy:
      return "host copy";
    case OperationKind::memset:
      return "memset";
    case OperationKind::host_function:
      return "host function";
    default:
      return to_string(bar_of(operation.kind));
  }
}

std::string_view label_of(const Migration& migration) {
  if (migration.prefetched)
    return migration.to_device ? "prefetch to the device" : "prefetch to the host";
  return migration.to_device ? "pages to the device" : "pages to the host";
}

std::map<Id, std::string> stream_labels(const Subject& subject) {
  std::map<Id, std::string> labels;
  for (const Id id : subject.analysis.timeline.operations) {
    labels.try_emplace(subject.trace.operations[id].stream);
  }
  labels.erase(none);
  int count = 0;
  for (auto& [id, label] : labels) {
    const Stream& stream = subject.trace.streams[id];
    if (stream.kind == StreamKind::legacy) {
      label = "null stream";
      continue;
    }
    label = stream.kind == StreamKind::per_thread ? "per-thread " : "stream ";
    label += stream.label.empty() ? std::to_string(count++) : stream.label;
  }
  return labels;
}

bool is_in_shown_phase(const Subject& subject, Id call) {
  const Analysis& analysis = subject.analysis;
  if (analysis.phases.empty()) return true;
  const ProgramPhase& phase = analysis.phases[analysis.shown_phase];
  if (call == none) return analysis.phases.size() == 1;
  return phase.first_call <= call && call < phase.end_call;
}

Interval device_interval(const Subject& subject) {
  std::optional<Interval> all;
  for (const Id id : subject.analysis.timeline.operations) {
    const Operation& operation = subject.trace.operations[id];
    if (!is_in_shown_phase(subject, operation.call)) continue;
    all = all ? Interval{std::min(all->start, operation.start), std::max(all->end, operation.end)}
              : Interval{operation.start, operation.end};
  }
  return all.value_or(Interval{});
}

Interval main_interval(const Subject& subject) {
  const Interval all = device_interval(subject);
  if (subject.trace.lab) return all;
  std::vector<Interval> early;
  double work = 0;
  Nanos first_late = all.end;
  for (const Id id : subject.analysis.timeline.operations) {
    const Operation& operation = subject.trace.operations[id];
    if (!is_in_shown_phase(subject, operation.call)) continue;
    work += operation.end - operation.start;
    if (operation.start - all.start < all.end - operation.start) {
      early.push_back({operation.start, operation.end});
    } else {
      first_late = std::min(first_late, operation.start);
    }
  }
  constexpr double little = 0.1;
  double left_out = 0;
  for (const Interval& interval : early) {
    if (interval.end > first_late) return all;
    left_out += interval.end - interval.start;
  }
  return left_out < little * work ? Interval{first_late, all.end} : all;
}

std::vector<Interval> phase_intervals(const Subject& subject) {
  const Trace& trace = subject.trace;
  const std::vector<ProgramPhase>& phases = subject.analysis.phases;
  std::vector<std::optional<Interval>> found(phases.size());
  for (const Id id : subject.analysis.timeline.operations) {
    const Operation& operation = trace.operations[id];
    if (operation.call == none) continue;
    std::optional<Interval>& all = found[&phase_of(phases, operation.call) - phases.data()];
    const Interval own{std::min(trace.calls[operation.call].start, operation.start), operation.end};
    all = all ? Interval{std::min(all->start, own.start), std::max(all->end, own.end)} : own;
  }
  std::vector<Interval> intervals;
  for (const std::optional<Interval>& interval : found) {
    const Nanos last_end = intervals.empty() ? 0 : intervals.back().end;
    intervals.push_back(interval.value_or(Interval{last_end, last_end}));
  }
  return intervals;
}

std::size_t RowPacker::place(Interval interval) {
  // More than this overlap only in a damaged trace, which must not take quadratic time.
  constexpr std::size_t most_rows = 256;
  auto row = std::ranges::find_if(ends_, [&](Nanos end) { return end <= interval.start; });
  if (row == ends_.end()) row = ends_.size() < most_rows ? ends_.emplace(row) : row - 1;
  *row = interval.end;
  return row - ends_.begin();
}

}  // namespace overlab::report
