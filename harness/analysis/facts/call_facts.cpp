#include <set>
#include <utility>

#include "analysis/facts/definition.h"
#include "analysis/timeline.h"

namespace overlab::analysis {
namespace {

Fact count_calls(const Trace& trace, const Phase& phase, auto holds, Fact fact = {}) {
  for (Id id = phase.first_call; id < phase.end_call; ++id) {
    if (trace.calls[id].outcome != Outcome::failed && holds(trace.calls[id])) {
      tally(fact, trace.calls[id].site);
    }
  }
  return fact;
}

template <CallKind kind>
Fact calls_of_kind(const Question& q) {
  return count_calls(q.trace, q.round.phase, [](const Call& call) { return call.kind == kind; });
}

/// "cudaStreamQuery|cudaEventQuery" names either.
auto is_named(const Question& q) {
  return [&q, names = "|" + std::string(q.argument) + "|"](const Call& call) {
    return names.find("|" + std::string(q.trace.name(call.name)) + "|") != std::string::npos;
  };
}

Fact calls_in_job(const Question& q) {
  Fact fact;
  bool first_round = true;
  for (const Phase& phase : q.trace.lab->phases) {
    const bool round = phase.kind != PhaseKind::setup && phase.kind != PhaseKind::teardown;
    if (phase.job != q.round.phase.job || (round && !std::exchange(first_round, false))) continue;
    fact = count_calls(q.trace, phase, is_named(q), fact);
  }
  return fact;
}

Fact host_waits(const Question& q) {
  Fact fact;
  for (const Id id : outline(q.round.window).host_waits) {
    if (q.trace.calls[id].outcome == Outcome::ok) tally(fact, q.trace.calls[id].site);
  }
  return fact;
}

enum class Early { any_wait, stream_wait_before_more_input };

/// Waits that found the lab's work running, and after which their thread submits more of it.
Fact count_early_waits(const Question& q, Early which) {
  const Window& window = q.round.window;
  const bool any = which == Early::any_wait;
  std::set<Id> awaiting;
  std::map<Id, Id> last_submission;
  for (Id node = 0; node < window.size(); ++node) {
    if (!q.round.is_lab_work[node] || window.operation_of(node)->kind == OperationKind::host_work) {
      continue;
    }
    awaiting.insert(window.seen.learnt_by(node));
    if (!any && window.operation_of(node)->kind == OperationKind::download) continue;
    last_submission[window.call_of(node).thread] = window.graph.nodes[node].call;
  }
  Fact fact;
  for (const Id id : outline(window).host_waits) {
    const Call& call = q.trace.calls[id];
    const bool on_event = call.kind == CallKind::event_sync || call.kind == CallKind::event_query;
    if (awaiting.contains(id) && id < last_submission[call.thread] && (any || !on_event)) {
      tally(fact, call.site);
    }
  }
  return fact;
}

}  // namespace

std::vector<Definition> call_facts() {
  using Q = const Question&;
  return {
      {{"host_waits", "calls in run that make the host wait for the device"}, host_waits},
      {{"early_host_waits", "host waits for the lab's work, after which more is submitted"},
       [](Q q) { return count_early_waits(q, Early::any_wait); }},
      {{"early_stream_waits",
        "early host waits on a stream or the device, unless only downloads follow"},
       [](Q q) { return count_early_waits(q, Early::stream_wait_before_more_input); }},
      {{"streams_created_in_run", "streams that one run creates"},
       calls_of_kind<CallKind::stream_create>},
      {{"event_waits", "times that a stream waits for an event in one run"},
       calls_of_kind<CallKind::stream_wait>},
      {{"graph_launches", "graph launches in one run"}, calls_of_kind<CallKind::graph_launch>},
      {{"calls", "calls of this function (A|B for either) in setup, the first run and teardown",
        "API"},
       calls_in_job},
      {{"run_calls", "calls of this function (A|B for either) in one run", "API"},
       [](Q q) { return count_calls(q.trace, q.round.phase, is_named(q)); }},
  };
}

}  // namespace overlab::analysis
