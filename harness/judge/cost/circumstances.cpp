#include "judge/cost/circumstances.h"

#include <algorithm>

namespace overlab::analysis {
namespace {

using model::Cause;

/// A kernel that outlasts a launch by less than this was as good as done.
constexpr Nanos least_overhang = 50 * microsecond;

/// With no plan to say which work matters, what the calls themselves say of each wait and barrier.
class Context {
 public:
  explicit Context(const Window& whole) : trace_(whole.trace), calls_(trace_.calls.size()) {
    std::vector<Id> last_launch(trace_.names.size(), 0);
    Id only_stream = none;
    for (Id node = 0; node < whole.size(); ++node) {
      const Operation* operation = whole.operation_of(node);
      if (operation == nullptr || operation->kind == OperationKind::host_work) continue;
      last_work_ = operation->call;
      if (only_stream == none) only_stream = operation->stream;
      if (only_stream != operation->stream) second_stream_ = std::min(second_stream_, last_work_);
      if (operation->kind != OperationKind::kernel) continue;
      first_kernel_ = std::min(first_kernel_, last_work_);
      if (operation->name != none) last_launch[operation->name] = last_work_;
    }
    for (Id node = 0; node < whole.size(); ++node) {
      note_barriers(whole, node);
      const Operation* operation = whole.operation_of(node);
      const Id wait = whole.observed_order.learnt_by(node);
      if (operation == nullptr || wait == none) continue;
      Facts& facts = calls_[wait];
      const Id own = trace_.calls[wait].stream;
      facts.download |= operation->kind == OperationKind::download;
      facts.other_stream |= operation->stream != own && operation->call != wait &&
                            (!operation->timed || operation->end > trace_.calls[wait].start);
      facts.real_work |= operation->kind != OperationKind::memset &&
                         (operation->name == none || last_launch[operation->name] < wait);
    }
  }

  /// Start-up fills buffers on one stream before any kernel; clean-up has no work behind it.
  bool is_routine(Id call) const {
    const bool is_last = call >= last_work_ && !trace_.calls[call].lazy_load;
    return is_last || (call < first_kernel_ && call < second_stream_);
  }

  /// The one wait after kernels that are all launched again is a warm-up.
  bool is_warm_up(const CandidateLine& candidate) const {
    return candidate.cause == Cause::wait && candidate.calls.size() == 1 &&
           !calls_[candidate.calls.front()].real_work;
  }

  bool awaits_download(Id call) const { return calls_[call].download; }

  /// Work on other streams was in flight, and more came behind.
  bool stalls_other_streams(Id call, Cause cause) const {
    const Facts& facts = calls_[call];
    if (cause == Cause::implicit_wait) return facts.other_stream;
    return (cause == Cause::barrier || cause == Cause::lazy_load) && facts.held_by_barrier &&
           (facts.holds_barrier || cause == Cause::lazy_load);
  }

 private:
  struct Facts {
    bool download = false, other_stream = false, real_work = false;
    bool held_by_barrier = false, holds_barrier = false;
  };

  void note_barriers(const Window& whole, Id node) {
    const Id call = whole.graph.nodes[node].call;
    for (const model::Edge& edge : whole.graph.edges_into(node)) {
      if (edge.cause != Cause::barrier && edge.cause != Cause::lazy_load) continue;
      if (whole.observed_order.known_before(edge.from, call)) continue;
      if (edge.blame != call) {
        calls_[edge.blame].holds_barrier = true;
      } else if (edge.cause == Cause::barrier || was_running(whole, edge.from, call)) {
        calls_[call].held_by_barrier = true;
      }
    }
  }

  /// Whether a kernel on another stream, among those that a join stands for, outlasted the launch.
  bool was_running(const Window& whole, Id join, Id call) const {
    return std::ranges::any_of(whole.graph.edges_into(join), [&](const model::Edge& edge) {
      const Operation* tail = whole.operation_of(edge.from);
      return tail != nullptr && tail->stream != trace_.calls[call].stream &&
             tail->end > trace_.calls[call].start + least_overhang;
    });
  }

  const Trace& trace_;
  std::vector<Facts> calls_;
  Id last_work_ = 0;
  Id first_kernel_ = none;
  Id second_stream_ = none;
};

Circumstances judged_by_calls(const Trace& trace, const Context& context,
                              const CandidateLine& line) {
  const auto any_call = [&](auto holds) { return std::ranges::any_of(line.calls, holds); };
  const auto amid_work = [&](Id call) { return !context.is_routine(call); };
  const auto awaits_download = [&](Id call) { return context.awaits_download(call); };
  const auto stalls = [&](Id call) {
    return amid_work(call) && context.stalls_other_streams(call, line.cause);
  };
  const bool pageable = line.cause == Cause::pageable_wait;
  const bool repeats = line.calls.size() > 1;
  return {.routine = !pageable && !any_call(amid_work),
          .warm_up = context.is_warm_up(line),
          .may_be_needed = !trace.has_addresses || !repeats || any_call(awaits_download),
          .hidden_wait = pageable || any_call(stalls),
          .frees_often = repeats && trace.calls[line.calls.front()].kind == CallKind::release};
}

}  // namespace

std::vector<Circumstances> circumstances_of(const Scope& scope, const CandidateLines& candidates) {
  std::vector<Circumstances> all;
  if (!scope.policy.has_plan) {
    const Context context(scope.window);
    for (const CandidateLine& line : candidates.list) {
      all.push_back(judged_by_calls(scope.trace, context, line));
    }
    return all;
  }
  for (const CandidateLine& line : candidates.list) {
    all.push_back({.hidden_wait = line.cause == Cause::implicit_wait && line.awaits_earlier_work});
  }
  for (Id node = 0; node < scope.window.size(); ++node) {
    const Id pageable = candidates.slowed[node];
    if (pageable != none && scope.counts[node]) all[pageable].hidden_wait = true;
  }
  return all;
}

}  // namespace overlab::analysis
