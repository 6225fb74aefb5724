// Work that could overlap and did not gets a reason, even where no line holds it back. The first
// reason that fits is given: the device's limits, then the host's pace, then the work's own shape.
#include <fmt/core.h>

#include "judge/cost/pricing.h"
#include "judge/phases/stretch.h"

namespace overlab::analysis {
namespace {

constexpr double enough_overlap = 0.5;
/// An engine with less than this share of the other's work has nothing worth hiding.
constexpr double slight = 0.1;

struct Reason {
  Id call = none;
  std::string message;
  std::string help;
  Nanos cost = 0;  ///< set where the program can be changed to save it
};

/// Whether the data alone puts all the work in a row.
bool is_one_chain(const Replay& replay) {
  if (replay.scope.is_long() || !replay.scope.trace.has_addresses) return false;
  const Replay::Outcome best = replay.run(Baseline::bare);
  const auto is_kernel = [&](Id id) {
    const Operation& operation = replay.scope.trace.operations[id];
    return operation.kind == OperationKind::kernel || operation.amount < least_data;
  };
  return to_ms(best.span) > (1 - slight) * to_ms(best.in_a_row) && !is_in_pieces(replay.scope) &&
         !std::ranges::all_of(replay.scope.counted_operations(), is_kernel);
}

class Diagnosis {
 public:
  explicit Diagnosis(const Replay& replay) : replay_(replay) {
    for (const Id id : scope_.counted_operations()) {
      const Operation& operation = trace_.operations[id];
      if (!operation.timed ||
          (operation.kind != OperationKind::kernel && !is_transfer(operation.kind)))
        continue;
      work_.push_back(&operation);
      busy_[operation.kind] += operation.end - operation.start;
      total_ += operation.end - operation.start;
    }
  }

  std::optional<Reason> reason() {
    if (work_.size() < 2) return std::nullopt;
    const bool has_graph = std::ranges::any_of(work_, [&](const Operation* operation) {
      return trace_.calls[operation->call].kind == CallKind::graph_launch;
    });
    const bool has_one_stream = scope_.part->streams == 1 && !has_graph;
    if (has_one_stream || (metrics_.overlap < slight && is_one_chain(replay_)))
      return in_a_row(has_one_stream);
    if (!lacks_overlap()) return std::nullopt;
    for (const auto find :
         {&Diagnosis::copy_engines, &Diagnosis::lazy_loading, &Diagnosis::slow_host,
          &Diagnosis::late_downloads, &Diagnosis::lopsided_work}) {
      if (auto found = (this->*find)()) return found;
    }
    return last_resort();
  }

 private:
  Nanos copying() { return busy_[OperationKind::upload] + busy_[OperationKind::download]; }

  /// What could hide behind the busiest engine.
  Nanos hideable() const {
    Nanos busiest = 0;
    for (const auto& [kind, time] : busy_) busiest = std::max(busiest, time);
    return total_ - busiest;
  }

  bool only_kernels() { return to_ms(copying()) < slight * to_ms(busy_[OperationKind::kernel]); }

  bool lacks_overlap() {
    const Nanos least = scope_.policy.pricing.least_cost;
    const double kernels_in_a_row = to_ms(busy_[OperationKind::kernel]);
    const bool kernels_overlap = metrics_.kernel_ms < (1 - 2 * slight) * kernels_in_a_row;
    return total_ >= least && metrics_.overlap < enough_overlap &&
           !(only_kernels() && kernels_overlap);
  }

  Id first(OperationKind kind) const {
    const auto found = std::ranges::find(work_, kind, &Operation::kind);
    return (found != work_.end() ? *found : work_.front())->call;
  }

  std::optional<Reason> in_a_row(bool has_one_stream) const {
    if (metrics_.kernels == 0 || hideable() < scope_.policy.pricing.least_cost ||
        to_ms(hideable()) < slight * metrics_.span_ms) {
      return std::nullopt;
    }
    return Reason{first(OperationKind::kernel),
                  fmt::format("{}, so nothing overlaps; at most {:.2g} ms could be hidden",
                              has_one_stream ? "all of this work is on one stream"
                                             : "each operation needs all of the one before",
                              to_ms(hideable())),
                  "if the data can be cut into pieces that do not need each other, copy them from "
                  "pinned memory and give them different streams"};
  }

  /// A download that waits for its kernel, with another stream's upload queued behind it.
  const Operation* download_ahead_of_upload() const {
    const Operation* download = nullptr;
    for (const Operation* operation : work_) {
      if (operation->kind == OperationKind::download) download = operation;
      if (operation->kind == OperationKind::upload && download != nullptr &&
          download->stream != operation->stream && operation->start >= download->start &&
          trace_.calls[operation->call].end < download->start) {
        return download;
      }
    }
    return nullptr;
  }

  std::optional<Reason> copy_engines() {
    const Id device = work_.front()->device;
    if (only_kernels() || device >= trace_.devices.size()) return std::nullopt;
    const int engines = trace_.devices[device].copy_engines;
    if (engines > 1) return std::nullopt;
    if (engines <= 0) {
      return Reason{first(OperationKind::upload),
                    "this GPU has no copy engine, so copies take turns with kernels",
                    "no order of the calls can overlap them here"};
    }
    const Nanos gain = std::min(copying(), busy_[OperationKind::kernel]) -
                       static_cast<Nanos>(metrics_.overlapped_ms * millisecond);
    const Operation* download = download_ahead_of_upload();
    if (download != nullptr && to_ms(gain) >= slight * metrics_.span_ms) {
      return Reason{
          download->call,
          "this GPU has one copy engine, and the calls come depth-first: each download "
          "waits for its kernel, and the next stream's upload queues behind it",
          "issue them breadth-first: all the uploads, then the kernels, then the downloads", gain};
    }
    if (busy_[OperationKind::download] == 0 || busy_[OperationKind::upload] == 0)
      return std::nullopt;
    return Reason{first(OperationKind::download),
                  "this GPU has one copy engine, so uploads and downloads take turns",
                  "only kernels can overlap with copies here"};
  }

  bool is_a_large_part(Nanos time) const { return to_ms(time) >= 2 * slight * metrics_.span_ms; }

  /// Of the calls between the first operation's and the last's that match: the longest, and the
  /// time that all took.
  std::pair<Id, Nanos> time_in_calls(auto matches) const {
    std::pair<Id, Nanos> found{none, 0};
    Nanos longest = 0;
    for (Id id = work_.front()->call + 1; id <= work_.back()->call; ++id) {
      const Call& call = trace_.calls[id];
      if (!matches(call)) continue;
      found.second += call.end - call.start;
      if (call.end - call.start > longest)
        std::tie(found.first, longest) = std::pair(id, call.end - call.start);
    }
    return found;
  }

  bool is_in_a_loop(Id call) const {
    const auto calls = trace_.calls.begin();
    return is_in_pieces(scope_) &&
           std::count_if(calls + work_.front()->call, calls + work_.back()->call,
                         [&](const Call& other) { return other.site == trace_.calls[call].site; }) >
               2;
  }

  std::optional<Reason> lazy_loading() {
    const auto [call, time] = time_in_calls([](const Call& one) { return one.lazy_load; });
    if (call == none || !is_a_large_part(time)) return std::nullopt;
    return Reason{call,
                  fmt::format("lazy loading holds the host for {:.2g} ms at this kernel's first "
                              "launch, and the work that was queued runs out",
                              to_ms(time)),
                  "launch each kernel once before the part that should overlap, or run with "
                  "CUDA_MODULE_LOADING=EAGER"};
  }

  std::optional<Reason> slow_host() {
    Nanos busy_until = work_.front()->end;
    Nanos idle = 0;
    std::pair<Nanos, Id> longest{0, none};
    for (const Operation* operation : work_) {
      const Nanos pause =
          std::min(operation->start, trace_.calls[operation->call].end) - busy_until;
      idle += std::max<Nanos>(pause, 0);
      longest = std::max(longest, {pause, operation->call});
      busy_until = std::max(busy_until, operation->end);
    }
    if (!is_a_large_part(idle)) return std::nullopt;
    const auto [call, time] =
        time_in_calls([](const Call& one) { return one.kind == CallKind::allocate; });
    if (call != none && 2 * time > idle) {
      return Reason{
          call,
          fmt::format("{} holds the host between submissions, and the device runs out of work",
                      trace_.name(trace_.calls[call].name)),
          "allocate before the first submission, and reuse the buffers",
          is_in_a_loop(call) ? std::min(time, idle) : 0};
    }
    if (idle < scope_.policy.pricing.least_cost * std::ssize(work_) && 4 * longest.first < idle) {
      return Reason{first(OperationKind::kernel),
                    fmt::format("the operations are too short to overlap: they take {:.2g} us on "
                                "average, and each is over before the host has submitted the next",
                                1000 * to_ms(total_) / static_cast<double>(work_.size())),
                    "use fewer and larger pieces"};
    }
    return Reason{longest.second,
                  fmt::format("the device is idle for {:.2g} ms while the host is busy, longest "
                              "before this call",
                              to_ms(idle)),
                  "submit without a pause, and do the host's own work before or after"};
  }

  std::optional<Reason> late_downloads() {
    const auto download = std::ranges::find(work_, OperationKind::download, &Operation::kind);
    const auto is_upload = [](const Operation* one) { return one->kind == OperationKind::upload; };
    const Nanos lesser = std::min(busy_[OperationKind::upload], busy_[OperationKind::download]);
    if (!is_a_large_part(lesser) || !is_in_pieces(scope_) || download == work_.end() ||
        std::any_of(download, work_.end(), is_upload)) {
      return std::nullopt;
    }
    const auto upload = std::find_if(std::reverse_iterator(download), work_.rend(), is_upload);
    if (upload == work_.rend() || trace_.calls[(*download)->call].end < (*upload)->start)
      return std::nullopt;
    return Reason{
        (*download)->call,
        fmt::format("the first download is submitted only as the uploads end{}",
                    has_short_kernels() ? ", and the kernels are too short to matter" : ""),
        "submit each piece's upload, kernel and download together, or use larger pieces"};
  }

  bool has_short_kernels() {
    return metrics_.kernels > 0 && to_ms(busy_[OperationKind::kernel]) < slight * to_ms(copying());
  }

  std::optional<Reason> lopsided_work() {
    const Id kernel = first(OperationKind::kernel);
    if (only_kernels()) {
      if (std::ranges::any_of(work_, &Operation::narrow)) return std::nullopt;
      return Reason{kernel,
                    "each kernel fills the device, so they take turns, and the copies are too "
                    "short to matter",
                    "streams cannot make this faster: only a faster kernel can"};
    }
    if (!has_short_kernels()) return std::nullopt;
    return Reason{kernel,
                  fmt::format("the kernels are too short to matter: they run for {:.1f}% of the "
                              "copies' time, so there is little to hide",
                              100 * to_ms(busy_[OperationKind::kernel]) / to_ms(copying())),
                  "the bus is the limit: move fewer bytes, or let downloads run beside uploads"};
  }

  Reason last_resort() const {
    if (!scope_.is_long() && to_ms(replay_.whole_span()) < (1 - 2 * slight) * metrics_.span_ms) {
      return {first(OperationKind::kernel), "the calls allow more overlap than the device gave",
              "see whether another process or a debugger was using the GPU, and run it again"};
    }
    return {first(OperationKind::kernel),
            "the work is in too few pieces that can run beside each other",
            "cut every stage into four or more even pieces that do not need each other"};
  }

  const Replay& replay_;
  const Scope& scope_ = replay_.scope;
  const Trace& trace_ = scope_.trace;
  const Metrics& metrics_ = scope_.part->metrics;
  std::vector<const Operation*> work_;  ///< kernels and transfers, in the order of their calls
  std::map<OperationKind, Nanos> busy_;
  Nanos total_ = 0;
};

}  // namespace

void explain_missing_overlap(const Replay& replay, Findings& findings) {
  const Scope& scope = replay.scope;
  const Metrics& metrics = scope.part->metrics;
  // Migrations have a finding of their own, and they count as their kernels' time.
  if (metrics.migration_ms > slight * metrics.span_ms) return;
  // The reasons here are about copies. The driver has its own for when it prefetches.
  if (scope.has_prefetch()) return;
  std::optional<Reason> reason = Diagnosis(replay).reason();
  if (!reason) return;
  const Call& call = scope.trace.calls[reason->call];
  const bool is_dear = reason->cost >= scope.policy.pricing.least_cost;
  Finding finding =
      findings.at(call.site, Code::no_overlap, is_dear ? Severity::warning : Severity::note);
  finding.message = std::move(reason->message);
  finding.help = std::move(reason->help);
  if (reason->cost > 0) finding.cost_ms = to_ms(reason->cost);
  mark(finding.calls, reason->call);
  findings.add(findings.line_of(call), std::move(finding));
}

}  // namespace overlab::analysis
