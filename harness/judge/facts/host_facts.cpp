// Facts about what the host does while the device works, and how it learns that work is done.
// They are read from the order of calls alone, so that a slow or busy machine cannot move them.
#include <fmt/core.h>

#include <set>

#include "judge/cost/replay.h"
#include "judge/facts/definition.h"
#include "judge/lab/own_waits.h"

namespace overlab::analysis {
namespace {

/// Asking the same thing this often, with no work between, is spinning.
constexpr std::uint32_t spinning_queries = 3;
/// And this often is more than later work can make up for.
constexpr std::uint32_t waiting_queries = 32;

bool is_query(const Call& call) {
  return call.kind == CallKind::stream_query || call.kind == CallKind::event_query;
}

bool is_lab_host_work(const Trace& trace, const Call& call) {
  return call.kind == CallKind::host_work && call.operation_count > 0 &&
         trace.operations[call.first_operation].is_declared();
}

Fact avoided_failures(const Question& q) {
  std::set<Id> avoided;
  for (const Phase& phase : q.inquiry.run.phases) {
    if (q.inquiry.run.jobs[phase.job].may_fail) avoided.insert(phase.job);
  }
  for (const Phase& phase : q.inquiry.run.phases) {
    for (Id id = phase.first_call; id < phase.end_call; ++id) {
      if (q.trace.calls[id].outcome == Outcome::failed) avoided.erase(phase.job);
    }
  }
  return {static_cast<double>(avoided.size())};
}

/// Without the probe, a run that never asks for the last error is taken to lose a launch's.
Fact lost_errors(const Question& q) {
  const Probe* probe = q.inquiry.run.probe(Probe::Kind::failing_calls);
  if (probe != nullptr && probe->ran) {
    if (probe->lapses.empty()) return {};
    return {1, probe->lapses.front().site, probe->lapses.front().detail};
  }
  for (Id id = q.scope.phase.first_call; id < q.scope.phase.end_call; ++id) {
    const std::string_view name = q.trace.name(q.trace.calls[id].name);
    if (name == "cudaGetLastError" || name == "cudaPeekAtLastError") {
      return {.lacks = Probe::Kind::failing_calls};
    }
  }
  return {.value = 1,
          .detail = "No call could be made to fail, and run never asks for the last error.",
          .lacks = Probe::Kind::failing_calls};
}

/// The host work of a round that was over before any of the device's work was submitted.
Nanos host_work_before_submitting(const Trace& trace, const Phase& phase) {
  Nanos first_submission = phase.end;
  std::vector<const Operation*> host_work;
  for (const Call& call : std::span(trace.calls).first(phase.end_call).subspan(phase.first_call)) {
    if (call.operation_count == 0) continue;
    const Operation& operation = trace.operations[call.first_operation];
    if (call.operation_count > 1 || !on_host(operation.kind)) {
      first_submission = std::min(first_submission, call.start);
    } else if (operation.is_declared() && operation.timed) {
      host_work.push_back(&operation);
    }
  }
  Nanos before = 0;
  for (const Operation* work : host_work) {
    if (work->end <= first_submission) before += work->nominal;
  }
  return before;
}

Fact host_work_cost(const Question& q) {
  if (!q.scope.policy.has_plan) return {};
  const Window& window = q.scope.window;
  Replay replay(q.scope, Findings(q.trace));
  const Nanos as_written = replay.whole_span();
  Fact fact;
  for (Id node = 0; node < window.size(); ++node) {
    const Operation* operation = window.operation_of(node);
    if (operation == nullptr || !on_host(operation->kind) || !operation->is_declared()) continue;
    replay.costs.duration[node] = replay.costs.slowed[node] = 0;
    if (fact.site == none) fact.site = window.site_of(node);
  }
  Nanos cost = as_written - replay.whole_span();
  // No call shows that the host waited for a thread or a host function which did the work, but
  // every round's times do.
  Nanos always_before = std::numeric_limits<Nanos>::max();
  for (const Scope* round : q.scopes_of(q.scope.phase.job)) {
    always_before = std::min(always_before, host_work_before_submitting(q.trace, round->phase));
  }
  cost = std::max(cost, always_before);
  fact.value = to_ms(cost) / to_ms(std::max<Nanos>(nominal_ideal(q.scope.job).span, 1));
  fact.detail = fmt::format("On the model device that adds {:.2g} ms to {:.2g}.", to_ms(cost),
                            to_ms(nominal_ideal(q.scope.job).span));
  return fact;
}

/// Queries that found work done, made by a host that had not been spinning since its last piece of
/// work, and had not slept or spun for long since its last submission.
std::set<Id> answers_while_working(const Trace& trace, const Phase& phase) {
  std::set<Id> answers;
  bool spinning = false;
  bool waited = false;
  for (Id id = phase.first_call; id < phase.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (is_lab_host_work(trace, call)) {
      spinning = false;
    } else if (call.kind != CallKind::host_work && call.operation_count > 0) {
      waited = false;
    }
    const std::uint32_t unanswered = call.outcome == Outcome::not_ready ? call.repeats : 0;
    spinning |= unanswered >= spinning_queries;
    waited |= unanswered >= waiting_queries || call.kind == CallKind::sleep;
    if (is_query(call) && call.outcome == Outcome::ok && !spinning && !waited) answers.insert(id);
  }
  return answers;
}

/// Kernels are taken to end in the order of their submission, so a host that works until the last
/// stream is done, and then joins the rest, has worked through them all.
Fact worked_through_round(const Scope& round) {
  const Window& window = round.window;
  const std::set<Id> answers = answers_while_working(round.trace, round.phase);
  Nanos total = 0;
  Nanos covered = 0;
  Id last_wait = none;
  for (Id node = 0; node < window.size(); ++node) {
    if (!round.counts[node] || window.operation_of(node)->kind != OperationKind::kernel) {
      continue;
    }
    total += window.operation_of(node)->nominal;
    last_wait = window.observed_order.learnt_by(node);
    if (answers.contains(last_wait)) covered = total;
  }
  return {total > 0 ? to_ms(covered) / to_ms(total) : 0,
          last_wait == none ? none : round.trace.calls[last_wait].site};
}

/// What the host did before the wait at this site, in a round that it did not work through.
std::string describe_steps(const Trace& trace, const Phase& phase, Id wait) {
  std::uint64_t steps = 0;
  bool slept = false;
  for (Id id = phase.first_call; id < phase.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (call.site == wait && call.outcome == Outcome::ok) break;
    steps += is_lab_host_work(trace, call) ? 1 : 0;
    slept |= call.kind == CallKind::sleep;
  }
  if (slept) return "It sleeps while the kernel runs.";
  if (steps == 0) return "It takes no step while the kernel runs.";
  return fmt::format(
      "It takes {} step{} and then stops working, though no query has said that the kernel is "
      "done.",
      steps, steps == 1 ? "" : "s");
}

/// The worst round counts: a fixed amount of work can outlast the device, but not a delayed one.
Fact kernels_worked_through(const Question& q) {
  Fact worst{1};
  for (const Scope* round : q.scopes_of(q.scope.phase.job)) {
    Fact fact = worked_through_round(*round);
    if (fact.value >= worst.value) continue;
    fact.detail = describe_steps(q.trace, round->phase, fact.site);
    worst = fact;
  }
  const Probe* probe = q.inquiry.run.probe(Probe::Kind::slow_device);
  if (worst.value > 0 && probe != nullptr && probe->stops_working) {
    return {0, probe->stops_working->site, probe->stops_working->detail};
  }
  return worst;
}

Fact host_work_without_asking(const Question& q) {
  Fact longest;
  for (const Scope* round : q.scopes_of(q.scope.phase.job)) {
    double length = 0;
    for (Id id = round->phase.first_call; id < round->phase.end_call; ++id) {
      const Call& call = q.trace.calls[id];
      if (call.outcome == Outcome::not_ready) length = 0;
      if (is_lab_host_work(q.trace, call) && ++length > longest.value) {
        longest = {length, call.site};
      }
    }
  }
  return longest;
}

/// A stream's host function need not do the work itself: it may wake a thread that does. The
/// trace does not show that, but it shows that the thread had no other way of knowing.
Fact unannounced_host_work(const Question& q) {
  const Window& window = q.scope.window;
  const auto is = [&](Id node, OperationKind kind) {
    return window.operation_of(node) != nullptr && window.operation_of(node)->kind == kind;
  };
  std::vector<Id> functions;
  std::map<Id, Id> last_wait;  // by thread
  Fact fact;
  for (Id node = 0; node < window.size(); ++node) {
    const Call& call = window.call_of(node);
    if (is(node, OperationKind::host_function)) functions.push_back(node);
    if (window.graph.nodes[node].kind == model::NodeKind::resume &&
        call.kind != CallKind::host_work) {
      last_wait[call.thread] = node;
    }
    if (!is(node, OperationKind::host_work)) continue;
    const auto unannounced = [&](const Need& need) {
      const auto follows = [&](Id later) { return window.precedence.ordered(need.first, later); };
      return need.flow && is(need.first, OperationKind::download) &&
             (last_wait[call.thread] > need.first || std::ranges::none_of(functions, follows));
    };
    if (std::ranges::any_of(window.needs_of(node), unannounced)) tally(fact, window.site_of(node));
  }
  return fact;
}

}  // namespace

std::optional<GivingUp> find_end_of_host_work(const Trace& probe, const Phase& probed) {
  const auto calls = std::span(probe.calls).first(probed.end_call).subspan(probed.first_call);
  const auto is_step = [&](const Call& call) { return is_lab_host_work(probe, call); };
  if (std::ranges::none_of(calls, is_step)) return std::nullopt;
  const Fact share = worked_through_round(Scope(probe, probed));
  if (share.value > 0 || share.site == none) return std::nullopt;
  return GivingUp{share.site,
                  "On a much slower device: " + describe_steps(probe, probed, share.site)};
}

std::vector<Definition> host_facts() {
  return {
      {{"avoided_failures", "jobs that are meant to make a call fail, in which none did"},
       avoided_failures},
      {{"lost_errors",
        "1 if run does not return CUDA's error when a launch is refused or a kernel faults"},
       lost_errors},
      {{"host_work_cost", "the time that the lab's host work adds, as a share of the ideal time"},
       host_work_cost},
      {{"kernels_worked_through",
        "the share of the kernels' time that the host spends working and querying, not waiting"},
       kernels_worked_through},
      {{"host_work_without_asking",
        "the most calls of the lab's host work in a row, with no query finding work running"},
       host_work_without_asking},
      {{"unannounced_host_work",
        "host work on downloaded data that no stream's host function does or announces"},
       unannounced_host_work},
  };
}

}  // namespace overlab::analysis
