#include "judge/analysis.h"

#include <algorithm>
#include <numeric>

#include "judge/cases/cases.h"
#include "judge/cost/pricing.h"
#include "judge/facts/definition.h"
#include "judge/lab/lab.h"
#include "judge/lab/own_waits.h"
#include "judge/rules/rules.h"
#include "judge/timeline.h"

namespace overlab {
namespace analysis {
namespace {

/// An imported trace may have operations whose calls are missing. They are in no scope, and are
/// shown with the one that has every call.
std::vector<Id> operations_to_show(const Scope& scope) {
  std::vector<Id> operations;
  if (scope.window.end_call - scope.window.first_call == scope.trace.calls.size()) {
    operations.resize(scope.trace.operations.size());
    std::iota(operations.begin(), operations.end(), 0);
    return operations;
  }
  for (const model::Node& node : scope.window.graph.nodes) {
    if (node.operation != none) operations.push_back(node.operation);
  }
  return operations;
}

Timeline timeline_of(const Scope& scope, std::vector<Id> operations) {
  Timeline timeline = outline(scope);
  std::erase_if(operations, [&](Id id) { return !scope.trace.operations[id].timed; });
  timeline.operations = std::move(operations);
  return timeline;
}

void show_round(const Scope& round, Analysis& result) {
  std::vector<Id> operations = operations_to_show(round);
  result.metrics = measure(round.trace, operations);
  result.timeline = timeline_of(round, std::move(operations));
  if (round.policy.has_plan) add_round_metrics(round, result);
}

/// The phase that matters most, unless only another has a line that is worth a warning.
const Scope& phase_to_show(const Inquiry& inquiry, const std::vector<Finding>& findings) {
  for (const Scope* scope : inquiry.by_interest) {
    const auto slows_it = [&](const Finding& finding) {
      return category_of(finding.code) == Category::slow_line &&
             finding.severity != Severity::note && !finding.calls.empty() &&
             scope->has_call(finding.calls.front());
    };
    if (scope->part != nullptr && std::ranges::any_of(findings, slows_it)) return *scope;
  }
  return *inquiry.by_interest.front();
}

/// All of a program is drawn, and one of its phases gives the figures.
void show_program(const Inquiry& inquiry, Analysis& result) {
  const Trace& trace = inquiry.trace;
  const Scope& whole = inquiry.scopes.front();
  const Scope& shown = phase_to_show(inquiry, result.findings);
  result.timeline = timeline_of(whole, operations_to_show(whole));
  result.metrics = shown.part->metrics;
  if (trace.operations.empty()) return;
  result.phases = inquiry.phases.list;
  result.shown_phase = shown.part - inquiry.phases.list.data();

  // Operations whose calls are missing cannot be scheduled, and an ideal without them is too good.
  if (std::ranges::count(trace.operations, none, &Operation::call) > 0) return;
  result.timeline.ideal = ideal_schedule(shown);
  if (result.timeline.ideal.empty()) return;
  const Nanos end = std::ranges::max(result.timeline.ideal, {}, &IdealBar::end).end;
  result.metrics.ideal_ms = std::min(to_ms(end), result.metrics.span_ms);
}

/// A lab's first run may still be setting things up. Its second, which is delayed, is the last one
/// that both back ends make.
const Scope& scope_for_facts(const Inquiry& inquiry) {
  const Scope* chosen = inquiry.by_interest.front();
  for (const Scope& scope : inquiry.scopes) {
    if (scope.job.full && scope.phase.kind == PhaseKind::delayed) chosen = &scope;
  }
  return *chosen;
}

std::set<Probe::Kind> probes_wanted(const Inquiry& inquiry,
                                    const std::map<std::string, Fact>& facts) {
  std::set<Probe::Kind> wanted;
  for (const auto& [name, fact] : facts) {
    if (fact.lacks) wanted.insert(*fact.lacks);
  }
  if (std::ranges::any_of(inquiry.scopes, may_wait_by_itself))
    wanted.insert(Probe::Kind::slow_device);
  for (const Probe& probe : inquiry.run.probes) wanted.erase(probe.kind);
  return wanted;
}

void compare_with_plan(const Inquiry& inquiry, Findings& findings, Analysis& result) {
  const Scope& last = *std::find_if(inquiry.scopes.rbegin(), inquiry.scopes.rend(),
                                    [](const Scope& scope) { return scope.job.full; });
  if (is_sound(last)) result.metrics.model_overlap = model_overlap(last);
  if (!findings.has_wrong_answer()) result.probes_wanted = probes_wanted(inquiry, result.facts);
  result.confirmation = confirm_overlap(inquiry, findings);
}

void evaluate_facts(const Inquiry& inquiry, const Scope& scope,
                    const std::vector<std::string>& facts, Analysis& result) {
  for (const std::string& fact : facts) {
    if (is_fact(fact)) result.facts[fact] = evaluate_fact(inquiry, scope, fact);
  }
}

/// Returns the pass that was judged, or null if none gave the answer.
std::unique_ptr<PlannedPass> judge_case(const Inquiry& inquiry,
                                        const std::vector<std::string>& facts, Findings& findings,
                                        Analysis& result) {
  const Policy& policy = inquiry.policy;
  std::unique_ptr<PlannedPass> pass =
      best_pass(inquiry.trace, policy.thresholds, policy.graded->pieces);
  if (!pass) return pass;
  find_unawaited_answer(inquiry.scopes.front(), *pass, findings);
  if (policy.graded->speed) judge_speed(*pass, findings);
  evaluate_facts(inquiry, pass->scope, facts, result);
  return pass;
}

/// A program that never called CUDA, or never ran.
std::vector<Finding> findings_without_cuda(const Trace& trace) {
  if (trace.program && trace.program->failure) return {Findings::of(*trace.program->failure)};
  Findings findings(trace);
  find_wrong_answer(trace, findings);
  return std::move(findings).take();
}

/// Errors first. With a plan the order is the same on every machine; else the dearest leads.
void put_in_order(std::vector<Finding>& findings, const Policy& policy) {
  if (policy.has_plan || policy.graded) {
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
      return std::tie(finding.severity, finding.code, finding.file, finding.line);
    });
  } else {
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
      return std::tuple(finding.severity, !is_about_the_answer(finding.code),
                        -finding.cost_ms.value_or(0));
    });
  }
}

}  // namespace
}  // namespace analysis

Analysis analyze(const Trace& trace, const Policy& policy, const std::vector<std::string>& facts) {
  using namespace analysis;
  Analysis result{.metrics = {.measured = trace.measured()}};
  const Unjudged unjudged = find_unjudged(trace);
  result.unjudged = unjudged.reason;
  if (!unjudged.cuda_ran) {
    result.findings = findings_without_cuda(trace);
    return result;
  }

  const Inquiry inquiry(trace, policy);
  const bool has_phases = !inquiry.phases.list.empty();
  if (!has_phases && !inquiry.scopes.empty()) show_round(*inquiry.by_interest.front(), result);
  Findings findings(trace);
  const bool ran_through = apply_rules(inquiry, findings);
  find_wrong_answer(trace, findings);
  std::unique_ptr<PlannedPass> pass;
  if (policy.graded) {
    pass = judge_case(inquiry, facts, findings, result);
  } else if (ran_through && std::ranges::any_of(inquiry.by_interest, is_timed)) {
    evaluate_facts(inquiry, scope_for_facts(inquiry), facts, result);
    if (policy.has_plan) compare_with_plan(inquiry, findings, result);
  } else if (!findings.has_error()) {
    findings.leave_unjudged("no round at full size was recorded");
  }

  result.races_unchecked =
      !policy.has_plan && std::ranges::any_of(inquiry.scopes, [](const Scope& scope) {
        return has_unordered_guess(scope.window);
      });
  if (result.unjudged.empty()) result.unjudged = findings.unjudged();
  result.findings = std::move(findings).take();
  put_in_order(result.findings, policy);
  if (has_phases) show_program(inquiry, result);
  if (pass) show_pass(*pass, result);
  return result;
}

Analysis analyze(const Trace& trace, const Thresholds& thresholds,
                 const std::vector<std::string>& facts) {
  return analyze(trace, trace.lab ? Policy::for_lab(thresholds) : Policy::for_program(), facts);
}

}  // namespace overlab
