#include <set>
#include <utility>

#include "judge/facts/definition.h"
#include "judge/lab/own_waits.h"
#include "judge/timeline.h"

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
  return count_calls(q.trace, q.scope.phase, [](const Call& call) { return call.kind == kind; });
}

/// "cudaStreamQuery|cudaEventQuery" names either.
auto is_named(const Question& q) {
  return [&q, names = "|" + std::string(q.argument) + "|"](const Call& call) {
    return names.find("|" + std::string(q.trace.name(call.name)) + "|") != std::string::npos;
  };
}

Fact calls_in_job(const Question& q) {
  if (!q.trace.lab) return count_calls(q.trace, q.inquiry.run.phases.front(), is_named(q));
  Fact fact;
  bool first_round = true;
  for (const Phase& phase : q.inquiry.run.phases) {
    const bool round = phase.kind != PhaseKind::setup && phase.kind != PhaseKind::teardown;
    if (phase.job != q.scope.phase.job || (round && !std::exchange(first_round, false))) continue;
    fact = count_calls(q.trace, phase, is_named(q), fact);
  }
  return fact;
}

Fact host_waits(const Question& q) {
  Fact fact;
  for (const Id id : outline(q.scope).host_waits) {
    if (q.trace.calls[id].outcome == Outcome::ok) tally(fact, q.trace.calls[id].site);
  }
  return fact;
}

enum class Early { any_wait, stream_wait_before_more_input };

/// Whether a wait is for a point that was marked before the latest of the lab's work was submitted.
/// An event that is recorded and then awaited at once stands for all that its stream has.
bool awaits_earlier_point(const Scope& round, Id wait) {
  const Call& call = round.trace.calls[wait];
  Id marked = none;
  if (call.then_awaited != none) {
    marked = round.trace.operations[call.then_awaited].call;
  } else if (call.kind == CallKind::event_sync || call.kind == CallKind::event_query) {
    for (Id id = round.phase.first_call; id < wait; ++id) {
      const Call& earlier = round.trace.calls[id];
      if (earlier.kind == CallKind::event_record && earlier.event == call.event) marked = id;
    }
  }
  return std::ranges::any_of(round.counted_operations(), [&](Id id) {
    const Operation& work = round.trace.operations[id];
    return work.kind != OperationKind::host_work && marked < work.call && work.call <= wait;
  });
}

/// Waits that found the lab's work running, and after which their thread submits more of it.
Fact count_early_waits(const Question& q, Early which) {
  const Window& window = q.scope.window;
  const bool any = which == Early::any_wait;
  std::set<Id> awaiting;
  std::map<Id, Id> last_submission;
  for (Id node = 0; node < window.size(); ++node) {
    if (!q.scope.counts[node] || window.operation_of(node)->kind == OperationKind::host_work) {
      continue;
    }
    awaiting.insert(window.observed_order.learnt_by(node));
    if (!any && window.operation_of(node)->kind == OperationKind::download) continue;
    last_submission[window.call_of(node).thread] = window.graph.nodes[node].call;
  }
  Fact fact;
  for (const Id id : outline(q.scope).host_waits) {
    if (!awaiting.contains(id) || id >= last_submission[q.trace.calls[id].thread]) continue;
    const Id wait = delegated_wait(window, id);
    if (!any && awaits_earlier_point(q.scope, wait)) continue;
    const Call& call = q.trace.calls[wait];
    tally(fact, call.site);
    if (fact.value > 1) continue;
    if (call.then_awaited != none) {
      fact.detail = own_wait_detail(q.trace, call);
    } else if (!any && call.event != none) {
      fact.detail =
          "The event is recorded just before this wait, so it stands for the whole stream.";
    }
  }
  return fact;
}

/// A new thread's own default stream is a new stream too.
Fact streams_created_in_run(const Question& q) {
  Fact fact = calls_of_kind<CallKind::stream_create>(q);
  std::set<Id> used = {none};
  for (Id id = 0; id < q.scope.phase.end_call; ++id) {
    const Call& call = q.trace.calls[id];
    if (used.insert(call.stream).second && id >= q.scope.phase.first_call &&
        q.trace.streams[call.stream].kind == StreamKind::per_thread) {
      tally(fact, call.site);
      fact.detail = "Each new thread has a new cudaStreamPerThread.";
    }
  }
  return fact;
}

Fact graphs_made_in_run(const Question& q) {
  return count_calls(q.trace, q.scope.phase, [&](const Call& call) {
    const std::string_view name = q.trace.name(call.name);
    return call.kind == CallKind::capture_begin || call.kind == CallKind::graph_instantiate ||
           name == "cudaGraphCreate" || name == "cudaGraphClone";
  });
}

}  // namespace

std::vector<Definition> call_facts() {
  using Q = const Question&;
  return {
      {{"host_waits", "calls in run that make the host wait for the device"}, host_waits},
      {{"early_host_waits", "host waits for the lab's work, after which more is submitted"},
       [](Q q) { return count_early_waits(q, Early::any_wait); }},
      {{"early_stream_waits",
        "early host waits for a whole stream or the device, unless only downloads follow"},
       [](Q q) { return count_early_waits(q, Early::stream_wait_before_more_input); }},
      {{"streams_created_in_run", "streams that one run creates"}, streams_created_in_run},
      {{"graphs_made_in_run", "graphs that one run captures, builds, clones or instantiates"},
       graphs_made_in_run},
      {{"event_waits", "times that a stream waits for an event in one run"},
       calls_of_kind<CallKind::stream_wait>},
      {{"graph_launches", "graph launches in one run"}, calls_of_kind<CallKind::graph_launch>},
      {{"calls",
        "calls of this function (A|B for either) in setup, the first run and teardown, or in all "
        "of a whole program",
        "API"},
       calls_in_job},
      {{"run_calls", "calls of this function (A|B for either) in one run", "API"},
       [](Q q) { return count_calls(q.trace, q.scope.phase, is_named(q)); }},
  };
}

}  // namespace overlab::analysis
