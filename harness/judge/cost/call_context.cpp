#include "judge/cost/call_context.h"

#include <algorithm>
#include <unordered_map>

#include "judge/phases/timers.h"

namespace overlab::analysis {
namespace {

using model::Cause;

/// A kernel that outlasts a launch by less than this was as good as done.
constexpr Nanos least_overhang = 50 * microsecond;

bool writes_for_the_host(const Operation& operation) {
  if (operation.kind != OperationKind::kernel) return operation.kind == OperationKind::download;
  return std::ranges::any_of(operation.accesses, [](const Access& access) {
    return access.writes() && (access.memory == Memory::pinned || access.memory == Memory::managed);
  });
}

/// The launches of one kernel behind some point.
struct Launches {
  const Operation* last = nullptr;
  std::size_t count = 0;

  /// One more launch on another stream is rather the other half of the work.
  bool follow_warm_up(const Operation& kernel, Id wait) const {
    return last->call > wait && (count > 1 || last->stream == kernel.stream);
  }
};

bool reads_pinned(const Operation& operation) {
  return operation.kind == OperationKind::upload && operation.host_memory == Memory::pinned &&
         !operation.accesses.empty();
}

}  // namespace

CallContext::CallContext(const Scope& scope)
    : scope_(scope), calls_(scope.window.end_call - scope.window.first_call) {
  Id only_stream = none;
  for (Id node = 0; node < window_.size(); ++node) {
    note_barriers(node);
    const Operation* operation = window_.operation_of(node);
    if (operation == nullptr || operation->kind == OperationKind::host_work ||
        !scope.has_call(operation->call)) {
      continue;
    }
    last_work_ = operation->call;
    if (only_stream == none) only_stream = operation->stream;
    if (only_stream != operation->stream) second_stream_ = std::min(second_stream_, last_work_);
    if (operation->kind == OperationKind::kernel)
      first_kernel_ = std::min(first_kernel_, last_work_);
  }
  note_waits();
  note_flows();
  note_neighbours();
}

bool CallContext::is_routine(Id call) const {
  return (is_last(call) && !trace_.calls[call].lazy_load) ||
         (call < first_kernel_ && call < second_stream_);
}

bool CallContext::stalls_other_streams(Id call, Cause cause) const {
  const Facts& facts = of(call);
  if (cause == Cause::implicit_wait) return facts.other_stream;
  return (cause == Cause::barrier || cause == Cause::lazy_load) && facts.held_by_barrier &&
         (facts.holds_barrier || cause == Cause::lazy_load);
}

/// Goes backwards, so that what comes later is known.
void CallContext::note_waits() {
  std::unordered_map<Id, Launches> launches;           // by name
  std::unordered_map<std::uint64_t, Id> last_uploads;  // by source
  std::vector<bool> is_downloaded(window_.size());
  for (const Need& need : window_.needs) {
    const Operation* reader = window_.operation_of(need.second);
    if (need.flow && reader != nullptr && reader->kind == OperationKind::download) {
      is_downloaded[need.first] = true;
    }
  }
  for (Id node = window_.size(); node-- > 0;) {
    const Operation* operation = window_.operation_of(node);
    if (operation == nullptr) continue;
    const Id wait = window_.observed_order.learnt_by(node);
    Facts unawaited;
    Facts& facts = wait == none ? unawaited : at(wait);
    if (operation->kind == OperationKind::kernel) {
      Launches& later = launches.try_emplace(operation->name, Launches{operation}).first->second;
      facts.real_work |= is_downloaded[node] || !later.follow_warm_up(*operation, wait);
      ++later.count;
    } else {
      facts.real_work |= operation->kind != OperationKind::memset;
    }
    if (reads_pinned(*operation)) {
      const std::uint64_t source = operation->accesses.front().address;
      facts.frees_source |= last_uploads.try_emplace(source, operation->call).first->second > wait;
    }
    if (wait == none) continue;
    facts.delivers |= writes_for_the_host(*operation);
    facts.other_stream |= operation->stream != trace_.calls[wait].stream &&
                          operation->call != wait &&
                          (!operation->timed || operation->end > trace_.calls[wait].start);
  }
}

void CallContext::note_barriers(Id node) {
  const Id call = window_.graph.nodes[node].call;
  for (const model::Edge& edge : window_.graph.edges_into(node)) {
    if (edge.cause != Cause::barrier && edge.cause != Cause::lazy_load) continue;
    if (window_.observed_order.known_before(edge.from, call)) continue;
    if (edge.blame != call) {
      at(edge.blame).holds_barrier = true;
    } else if (edge.cause == Cause::barrier || was_running(edge.from, call)) {
      at(call).held_by_barrier = true;
    }
  }
}

/// Whether a kernel on another stream, among those that a join stands for, outlasted the launch.
bool CallContext::was_running(Id join, Id call) const {
  return std::ranges::any_of(window_.graph.edges_into(join), [&](const model::Edge& edge) {
    const Operation* tail = window_.operation_of(edge.from);
    return tail != nullptr && tail->stream != trace_.calls[call].stream &&
           tail->end > trace_.calls[call].start + least_overhang;
  });
}

void CallContext::note_flows() {
  std::vector<Id> last_reader(calls_.size());
  for (const Need& need : window_.needs) {
    const Operation* first = window_.operation_of(need.first);
    const Operation* second = window_.operation_of(need.second);
    if (!need.flow || first == nullptr || second == nullptr) continue;
    if (first->kind == OperationKind::download ||
        (first->kind == OperationKind::kernel && second->kind == OperationKind::kernel)) {
      last_reader[first->call - first_call_] = second->call;
    }
  }
  Id reached = 0;
  for (Id call = first_call_; call < window_.end_call; ++call) {
    reached = std::max(reached, last_reader[call - first_call_]);
    at(call).within_flow = reached > call;
  }
}

/// Waits with no work between them serve the same end, whichever of them finds the work running.
void CallContext::share_purpose(Id first, Id end) {
  Facts before;
  for (Id call = first; call < end; ++call) {
    Facts& facts = at(call);
    before.delivers |= facts.delivers;
    before.frees_source |= facts.frees_source;
    const CallKind kind = trace_.calls[call].kind;
    if (kind == CallKind::device_sync || kind == CallKind::stream_sync ||
        kind == CallKind::event_sync) {
      facts.delivers = before.delivers;
      facts.frees_source = before.frees_source;
    }
  }
}

void CallContext::note_neighbours() {
  const Timers timers(trace_);
  Id last_operation = none;
  Id gap = first_call_;  // the last call that submitted anything
  for (Id id = first_call_; id <= window_.end_call; ++id) {
    const bool ends_gap = id == window_.end_call || (trace_.calls[id].operation_count > 0 &&
                                                     trace_.calls[id].kind != CallKind::host_work);
    if (!ends_gap) continue;
    const bool beside_timer = timers.starts_within(gap, id) || timers.stops_within(gap, id);
    share_purpose(gap, id);
    for (; gap < id; ++gap) {
      at(gap).beside_timer = beside_timer;
      at(gap).last_operation = last_operation;
    }
    if (id < window_.end_call) last_operation = trace_.calls[id].first_operation;
  }
}

}  // namespace overlab::analysis
