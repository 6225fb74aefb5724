// A serial program cannot overlap by luck, so one good round confirms the model. Failing a
// solution takes much more: the harness's replay of the same order has to overlap nearly every
// time, and clearly better, while the solution never did.
#include <fmt/core.h>

#include <set>

#include "judge/lab/lab.h"
#include "judge/lab/overlap.h"

namespace overlab::analysis {
namespace {

constexpr std::size_t least_controls = 5;
constexpr double share_of_controls = 0.8;
constexpr double clearly_better = 0.15;

std::vector<double> control_overlaps(const Trace& trace) {
  std::vector<double> overlaps;
  for (const Phase& phase : trace.lab->phases) {
    if (phase.kind != PhaseKind::control || !phase.finished) continue;
    std::vector<Id> operations;
    for (Id id = phase.first_call; id < phase.end_call; ++id) {
      const Call& call = trace.calls[id];
      for (Id i = call.first_operation; i < call.first_operation + call.operation_count; ++i) {
        if (trace.operations[i].is_declared() || is_transfer(trace.operations[i].kind)) {
          operations.push_back(i);
        }
      }
    }
    const auto measured = measure_overlap(trace, trace.lab->jobs[phase.job], operations);
    overlaps.push_back(measured ? measured->overlap : 0);
  }
  return overlaps;
}

/// Host time between the first and the last submission that was not spent waiting for the device.
struct Pause {
  Nanos time = 0;
  Id call = none;
  bool inside_call = false;
};

struct Pauses {
  Pause longest;
  Nanos within_threads = 0;
  bool threads_in_turn = true;  ///< there are several, and no two made calls in the same stretch
};

Pauses find_pauses(const Scope& round, const Findings& findings) {
  const Trace& trace = round.trace;
  const std::vector<Id> work = round.counted_operations();
  const Id first = trace.operations[work.front()].call;
  std::map<std::tuple<Line, bool, Id>, Pause> by_line;  // and by thread, since those pause together
  std::map<Id, Nanos> thread_time;
  Pauses pauses;
  const auto count = [&](Id id, Nanos time, bool inside) {
    Pause& pause =
        by_line
            .try_emplace({findings.line_of(trace.calls[id]), inside, trace.calls[id].thread},
                         Pause{0, id, inside})
            .first->second;
    pause.time += std::max<Nanos>(time, 0);
    if (pause.time >= pauses.longest.time) pauses.longest = pause;
  };
  for (Id id = first; id <= trace.operations[work.back()].call; ++id) {
    const Call& call = trace.calls[id];
    const auto [last, new_thread] = thread_time.try_emplace(call.thread, trace.calls[first].start);
    if (!new_thread && call.thread != trace.calls[id - 1].thread) pauses.threads_in_turn = false;
    const bool slow = call.kind == CallKind::sleep || call.kind == CallKind::allocate ||
                      (call.kind == CallKind::host_work && call.operation_count > 0 &&
                       !trace.operations[call.first_operation].is_declared());
    count(id, call.start - last->second, false);
    if (slow) count(id, call.end - call.start, true);
    if (!new_thread) pauses.within_threads += call.start - last->second;
    if (slow) pauses.within_threads += call.end - call.start;
    last->second = call.end;
  }
  pauses.threads_in_turn &= thread_time.size() > 1;
  return pauses;
}

/// Threads that are slow to start on a busy machine are no fault of the solution's.
bool is_the_solutions_doing(const Scope& round, const Findings& findings) {
  if (!round.trace.measured()) return true;
  std::set<Id> threads;
  for (const Id id : round.counted_operations()) {
    threads.insert(round.trace.calls[round.trace.operations[id].call].thread);
  }
  const Pauses pauses = find_pauses(round, findings);
  return pauses.within_threads > nominal_ideal(round.job).span / 4 ||
         (threads.size() > 1 && pauses.threads_in_turn);
}

}  // namespace

Finding describe_pause(const Scope& round, const Measurement& best, const Findings& findings) {
  const Pauses pauses = find_pauses(round, findings);
  const Pause& pause = pauses.longest;
  const Call& call = round.trace.calls[pause.call];
  Finding finding = findings.at(call.site, Code::no_overlap, Severity::error);
  finding.message = fmt::format(
      "the order allows overlap, but it reached only {:.2f}: the host spends {:.2f} ms {} while "
      "the device runs out of work",
      best.overlap, to_ms(pause.time), pause.inside_call ? "in this call" : "before this call");
  finding.help = "submit all the device's work first; sleep, compute or allocate before or after";
  if (pauses.threads_in_turn && pauses.within_threads < pause.time) {
    finding.message = fmt::format(
        "the order allows overlap, but it reached only {:.2f}: each thread submits its work only "
        "when the one before it has finished",
        best.overlap);
    finding.help =
        "start every thread before joining any, keep the futures that std::async returns, and hold "
        "no lock across a wait";
  }
  finding.cost_ms = to_ms(best.span - best.ideal.span);
  mark(finding.calls, pause.call);
  return finding;
}

Confirmation confirm_overlap(const Inquiry& inquiry, Findings& findings) {
  const Thresholds& thresholds = inquiry.policy.thresholds;
  std::vector<const Scope*> timed;
  std::ranges::copy_if(inquiry.by_interest, std::back_inserter(timed), is_timed);
  if (thresholds.measured_overlap <= 0 || findings.has_error() || !findings.unjudged().empty() ||
      !nominal_ideal(timed.front()->job).can_overlap()) {
    return Confirmation::not_needed;
  }
  const Scope& round = *timed.front();
  const auto& best = round.measured;
  if (!best) {
    findings.leave_unjudged(
        "the GPU gave no times for some of the work, so its overlap cannot be confirmed");
    return Confirmation::inconclusive;
  }
  if (best->overlap >= thresholds.measured_overlap) return Confirmation::confirmed;

  const std::vector<double> controls = control_overlaps(inquiry.trace);
  const double bar = std::max(thresholds.measured_overlap, best->overlap + clearly_better);
  const auto better = std::ranges::count_if(controls, [&](double o) { return o >= bar; });
  if (controls.size() >= least_controls && better >= share_of_controls * controls.size() &&
      std::ranges::all_of(timed,
                          [&](const Scope* r) { return is_the_solutions_doing(*r, findings); })) {
    findings.add({none, none}, describe_pause(round, *best, findings));
    return Confirmation::refuted;
  }
  findings.leave_unjudged(fmt::format(
      "the order is right, but this device reached an overlap of only {:.2f}, and a replay of the "
      "same order did not show the solution to be the cause; the machine may be busy, or unable "
      "to overlap",
      best->overlap));
  return Confirmation::inconclusive;
}

}  // namespace overlab::analysis
