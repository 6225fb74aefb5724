#include "judge/lab/own_waits.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "judge/findings.h"

namespace overlab::analysis {
namespace {

/// On the slow device, a host that pauses for longer than this, and goes on this soon after an
/// operation, has waited for it.
constexpr Nanos soon = 1000 * millisecond;

/// Whether the host can see this operation happen without asking CUDA.
bool can_signal(const Operation& operation) {
  const auto writes_host = [](const Access& access) {
    return access.writes() && (access.memory == Memory::pinned || access.memory == Memory::managed);
  };
  return operation.kind == OperationKind::host_function ||
         (operation.kind != OperationKind::host_work &&
          std::ranges::any_of(operation.accesses, writes_host));
}

/// A host function sets its flag at some time while it runs.
Nanos signal_time(const Operation& operation) {
  return operation.kind == OperationKind::host_function ? operation.start : operation.end;
}

/// Between two calls of one thread, an operation ended that none of its own calls had told it of:
/// one that can set a flag, or one that another thread was waiting for.
struct OwnWait {
  Id before = none;  ///< calls
  Id after = none;
  Id signal = none;  ///< the latest such operation
};

/// Those that come before more of the thread's work for the device.
std::vector<OwnWait> find_pauses(const Window& window) {
  const Trace& trace = window.trace;
  std::multimap<Nanos, Id> signals;  // nodes
  std::map<Id, Id> last_submission;  // by thread
  for (Id node = 0; node < window.size(); ++node) {
    const Operation* operation = window.operation_of(node);
    if (operation == nullptr || operation->kind == OperationKind::host_work) continue;
    last_submission[window.call_of(node).thread] = operation->call;
    if (operation->timed) signals.emplace(signal_time(*operation), node);
  }
  std::vector<OwnWait> pauses;
  std::map<Id, Id> last_call;  // by thread
  for (Id id = window.first_call; id < window.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (call.kind == CallKind::sleep || call.site == none || id > last_submission[call.thread]) {
      continue;
    }
    const Id before = std::exchange(last_call.try_emplace(call.thread, none).first->second, id);
    if (before == none) continue;
    for (auto later = signals.upper_bound(call.start); later != signals.begin();) {
      const auto [time, node] = *--later;
      if (time <= trace.calls[before].end) break;
      const bool awaited = window.observed_order.known_before(node, id);
      if (awaited ? trace.calls[window.observed_order.learnt_by(node)].thread != call.thread
                  : can_signal(*window.operation_of(node))) {
        pauses.push_back({before, id, window.graph.nodes[node].operation});
        break;
      }
    }
  }
  return pauses;
}

/// Names a call alike in any run of the same job: by its line, and by how many came before it
/// there.
using Place = std::tuple<std::string, int, std::string_view, Id>;

std::map<Id, Place> places_of(const Trace& trace, const Phase& phase) {
  std::map<Id, Place> places;
  std::map<Place, Id> counts;
  for (Id id = phase.first_call; id < phase.end_call; ++id) {
    const Call& call = trace.calls[id];
    const Frame* frame = trace.frame(call.site);
    if (frame == nullptr || call.outcome != Outcome::ok) continue;
    Place place(frame->file, frame->line, trace.name(call.name), 0);
    const Id earlier = counts[place]++;
    std::get<Id>(place) = earlier;
    places[id] = std::move(place);
  }
  return places;
}

/// The first call that went ahead of work which it needed, or the round's end if `run` did.
Id first_call_too_soon(const Scope& round) {
  const Window& window = round.window;
  for (const Need& need : window.needs) {
    if (!need.met && need.certain && !window.is_release(need.second)) {
      return window.graph.nodes[need.second].call;
    }
  }
  for (Id node = 0; node < window.size(); ++node) {
    if (round.counts[node] && !window.guaranteed_order.ever_known(node)) return window.end_call;
  }
  return none;
}

}  // namespace

bool may_wait_by_itself(const Scope& round) {
  const Window& window = round.window;
  for (Id node = 0; node < window.size(); ++node) {
    if (window.call_of(node).outcome == Outcome::not_ready) return true;
    if (round.counts[node] && !window.observed_order.ever_known(node)) return true;
  }
  return round.phase.kind == PhaseKind::delayed && !find_pauses(window).empty();
}

void copy_own_waits(const Trace& probe, const Phase& probed, Trace& trace) {
  std::vector<OwnWait> waits = find_pauses(Window(probe, probed.first_call, probed.end_call));
  std::erase_if(waits, [&](const OwnWait& pause) {
    const Nanos end = probe.operations[pause.signal].end;
    return probe.calls[pause.after].start - end > soon ||
           end - probe.calls[pause.before].end < soon;
  });
  if (waits.empty()) return;
  std::map<Id, Place> probed_places = places_of(probe, probed);
  for (const Phase& phase : trace.lab->phases) {
    if (phase.job != probed.job || phase.kind == PhaseKind::control) continue;
    std::map<Place, Id> calls;
    for (const auto& [id, place] : places_of(trace, phase)) calls[place] = id;
    for (const OwnWait& wait : waits) {
      const Id submission = probe.operations[wait.signal].call;
      const Id index = wait.signal - probe.calls[submission].first_operation;
      const auto waiter = calls.find(probed_places[wait.before]);
      const auto submitter = calls.find(probed_places[submission]);
      if (waiter == calls.end() || submitter == calls.end()) continue;
      const Call& source = trace.calls[submitter->second];
      if (submitter->second > waiter->second || index >= source.operation_count) continue;
      trace.calls[waiter->second].then_awaited = source.first_operation + index;
    }
  }
}

std::optional<GivingUp> find_abandoned_wait(const Trace& probe, const Phase& probed) {
  const Scope round(probe, probed);
  const Id too_soon = first_call_too_soon(round);
  if (too_soon == none) return std::nullopt;
  const char* then = too_soon == probed.end_call ? "run returned" : "the host went on";
  Id last_function = none;
  for (Id id = too_soon; id-- > probed.first_call;) {
    const Call& call = probe.calls[id];
    if (call.outcome == Outcome::not_ready) {
      return GivingUp{call.site, fmt::format("On a much slower device, {} while this query "
                                             "still said cudaErrorNotReady.",
                                             then)};
    }
    if (last_function == none && call.operation_count > 0 &&
        probe.operations[call.first_operation].kind == OperationKind::host_function) {
      last_function = call.site;
    }
  }
  if (last_function == none) return std::nullopt;
  return GivingUp{
      last_function,
      fmt::format("On a much slower device, {} before this host function had run.", then)};
}

Id delegated_wait(const Window& window, Id call) {
  const std::vector<Call>& calls = window.trace.calls;
  if (calls[call].then_awaited == none) return call;
  for (Id id = call + 1; id < window.end_call && calls[id].thread != calls[call].thread; ++id) {
    const CallKind kind = calls[id].kind;
    if (kind == CallKind::device_sync || kind == CallKind::stream_sync ||
        kind == CallKind::event_sync) {
      return id;
    }
  }
  return call;
}

Id wait_for(const Window& window, Id node) {
  const Id seen = window.observed_order.learnt_by(node);
  const bool own = seen != none && window.trace.calls[seen].then_awaited != none;
  return own ? seen : window.guaranteed_order.learnt_by(node);
}

std::string own_wait_detail(const Trace& trace, const Call& call) {
  if (call.then_awaited == none) return "";
  const Operation& signal = trace.operations[call.then_awaited];
  const Frame* frame = trace.frame(signal.site);
  return fmt::format("After this call it blocks, on a flag or a future, until the {}{} has run.",
                     describe(trace, signal),
                     frame == nullptr ? "" : fmt::format(" at line {}", frame->line));
}

}  // namespace overlab::analysis
