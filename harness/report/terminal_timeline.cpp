#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/chunks.h"
#include "report/terminal_parts.h"
#include "report/timeline.h"

namespace overlab::report {
namespace {

constexpr int label_width = 11;
constexpr std::size_t most_kernel_rows = 4;
constexpr Id most_devices = 4;
/// With fewer columns for each, the numbers of chunks would be noise.
constexpr int columns_per_chunk = 2;

/// How much of each column's time is covered, and by which chunk mostly.
class Row {
 public:
  Row(Interval shown, int width) : shown_(shown), cover_(width), owners_(width) {}

  void add(Interval interval, int chunk = -1) {
    if (interval.end < shown_.start || interval.start > shown_.end) return;
    const double from = column(interval.start);
    const double to = column(interval.end);
    const double last = cover_.size() - 1;
    for (double at = std::min(std::floor(from), last); at <= last && (at < to || at <= from);
         ++at) {
      constexpr double trace_of_work = 1e-9;
      const double share = std::max(std::min(to, at + 1) - std::max(from, at), trace_of_work);
      cover_[static_cast<std::size_t>(at)] += share;
      Owner& owner = owners_[static_cast<std::size_t>(at)];
      if (share > owner.share) owner = {share, chunk};
    }
  }

  /// A column that is mostly idle gets a light mark, unless it is just the edge of a block.
  std::string draw(std::string_view full, std::string_view light) const {
    const auto is_full = [&](std::size_t at) { return at < cover_.size() && cover_[at] >= 0.5; };
    std::string text;
    for (std::size_t at = 0; at < cover_.size(); ++at) {
      const bool faint = cover_[at] > 0 && !is_full(at - 1) && !is_full(at + 1);
      if (is_full(at) && owners_[at].chunk >= 0) {
        text += std::to_string(owners_[at].chunk % 10);
      } else {
        text += is_full(at) ? full : faint ? light : " ";
      }
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text;
  }

 private:
  struct Owner {
    double share = 0;
    int chunk = -1;
  };

  double column(Nanos time) const {
    const double share = static_cast<double>(time - shown_.start) / (shown_.end - shown_.start);
    return std::clamp(share, 0.0, 1.0) * cover_.size();
  }

  Interval shown_;
  std::vector<double> cover_;
  std::vector<Owner> owners_;
};

Tone tone_of(Bar bar) {
  if (bar == Bar::upload) return Tone::upload;
  if (bar == Bar::kernel) return Tone::kernel;
  return bar == Bar::download ? Tone::download : Tone::faint;
}

struct Marks {
  std::string_view full;
  std::string_view light;
};

constexpr Marks wait_marks{"-", "."};

Marks work_marks(const Style& style) { return style.unicode ? Marks{"█", "░"} : Marks{"#", "."}; }

/// Solid bars are explained by their rows' labels, so only digits and light marks need a key.
std::string key_for(const std::string& sketch, int chunks, const Style& style) {
  const Marks work = work_marks(style);
  std::vector<std::string> parts;
  if (chunks > 0) {
    parts.push_back(
        fmt::format("chunks 0 to {}{}", chunks - 1, chunks > 10 ? ", by their last digit" : ""));
  }
  if (contains(sketch, work.light) || contains(sketch, wait_marks.light)) {
    parts.push_back(fmt::format("{} running, {} briefly; {} waiting, {} briefly", work.full,
                                work.light, wait_marks.full, wait_marks.light));
  }
  if (parts.empty()) return "";
  const std::string key = join(parts, "; ");
  return fmt::format("  {:{}}{}\n", "key", label_width,
                     paint(wrap(key, label_width + 2, label_width + 2, style), Tone::faint, style));
}

std::string draw_row(Bar bar, std::size_t level, const Row& row, const Style& style) {
  const Marks marks = bar == Bar::wait ? wait_marks : work_marks(style);
  const std::string blocks = row.draw(marks.full, marks.light);
  if (blocks.empty()) return "";
  return fmt::format("  {:{}}{}\n", level == 0 ? to_string(bar) : "", label_width,
                     paint(blocks, tone_of(bar), style));
}

}  // namespace

std::string sketch_timeline(const Subject& subject, Nanos length, const Style& style) {
  const Trace& trace = subject.trace;
  const Timeline& timeline = subject.analysis.timeline;
  if (timeline.operations.empty()) return "";
  const Nanos start = main_interval(subject).start;
  const int width = style.width - label_width - 3;
  const Row blank({start, start + std::max<Nanos>(length, 1)}, width);
  Chunks chunks = number_chunks(subject);
  if (chunks.count * columns_per_chunk > width) chunks = {};

  // Kernels that run side by side get rows of their own, and for that they must come in order.
  std::map<Id, std::vector<Id>> kernels;
  std::map<Id, std::map<std::pair<Bar, std::size_t>, Row>> devices;
  const auto add = [&](Id device, Bar bar, std::size_t level, Interval interval, int chunk) {
    devices[device].try_emplace({bar, level}, blank).first->second.add(interval, chunk);
  };
  for (const Id id : timeline.operations) {
    const Operation& operation = trace.operations[id];
    if (!is_in_shown_phase(subject, operation.call)) continue;
    if (operation.kind == OperationKind::kernel) {
      kernels[operation.device].push_back(id);
    } else {
      add(operation.device, bar_of(operation.kind), 0, {operation.start, operation.end},
          chunks.of(id));
    }
  }
  for (const Migration& migration : trace.migrations) {
    add(migration.device, Bar::migration, 0, {migration.start, migration.end}, -1);
  }
  const auto start_of = [&](Id id) { return trace.operations[id].start; };
  for (auto& [device, ids] : kernels) {
    if (!std::ranges::is_sorted(ids, {}, start_of)) std::ranges::sort(ids, {}, start_of);
    RowPacker packer;
    for (const Id id : ids) {
      const Interval interval{start_of(id), trace.operations[id].end};
      // Consecutive kernels overlap by a sliver as one drains; that is not running side by side.
      const Nanos sliver = (interval.end - interval.start) / 4;
      const std::size_t level = packer.place({interval.start, interval.end - sliver});
      add(device, Bar::kernel, std::min(level, most_kernel_rows - 1), interval, chunks.of(id));
    }
  }

  std::string text;
  Id drawn = 0;
  for (const auto& [device, rows] : devices) {
    if (drawn++ == most_devices) {
      text +=
          fmt::format("  and {} more; --html draws every device\n", devices.size() - most_devices);
      break;
    }
    if (devices.size() > 1) text += fmt::format("  device {}\n", device);
    for (const auto& [key, row] : rows) text += draw_row(key.first, key.second, row, style);
  }
  Row waits = blank;
  for (const Id id : timeline.host_waits) {
    if (is_in_shown_phase(subject, id)) waits.add({trace.calls[id].start, trace.calls[id].end});
  }
  text += draw_row(Bar::wait, 0, waits, style);
  return text + key_for(text, chunks.count, style);
}

}  // namespace overlab::report
