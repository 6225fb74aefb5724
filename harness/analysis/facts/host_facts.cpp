// Facts about what the host does while the device works, and how it learns that work is done.
// They are read from the order of calls alone, so that a slow or busy machine cannot move them.
#include <set>

#include "analysis/facts/definition.h"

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
         trace.operations[call.first_operation].declared;
}

Fact avoided_failures(const Question& q) {
  std::set<Id> avoided;
  for (const Phase& phase : q.trace.lab->phases) {
    if (q.trace.lab->jobs[phase.job].may_fail) avoided.insert(phase.job);
  }
  for (const Phase& phase : q.trace.lab->phases) {
    for (Id id = phase.first_call; id < phase.end_call; ++id) {
      if (q.trace.calls[id].outcome == Outcome::failed) avoided.erase(phase.job);
    }
  }
  return {static_cast<double>(avoided.size())};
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
Fact worked_through_round(const Round& round) {
  const Window& window = round.window;
  const std::set<Id> answers = answers_while_working(round.trace, round.phase);
  Nanos total = 0;
  Nanos covered = 0;
  Id last_wait = none;
  for (Id node = 0; node < window.size(); ++node) {
    if (!round.is_lab_work[node] || window.operation_of(node)->kind != OperationKind::kernel) {
      continue;
    }
    total += window.operation_of(node)->nominal;
    last_wait = window.seen.learnt_by(node);
    if (answers.contains(last_wait)) covered = total;
  }
  return {total > 0 ? to_ms(covered) / to_ms(total) : 0,
          last_wait == none ? none : round.trace.calls[last_wait].site};
}

/// The worst round counts: a fixed amount of work can outlast the device, but not a delayed one.
Fact kernels_worked_through(const Question& q) {
  Fact worst{1};
  for (const Phase* phase : rounds_of(q.trace, q.round.phase.job)) {
    const Fact fact = worked_through_round(Round(q.trace, *phase));
    if (fact.value < worst.value) worst = fact;
  }
  return worst;
}

Fact host_work_without_asking(const Question& q) {
  Fact longest;
  for (const Phase* phase : rounds_of(q.trace, q.round.phase.job)) {
    double length = 0;
    for (Id id = phase->first_call; id < phase->end_call; ++id) {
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
  const Window& window = q.round.window;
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

std::vector<Definition> host_facts() {
  return {
      {{"avoided_failures", "jobs that are meant to make a call fail, in which none did"},
       avoided_failures},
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
