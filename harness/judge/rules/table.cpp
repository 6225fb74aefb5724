// Every rule, in the order in which they apply. A later one may rest on an earlier one's findings.
#include "judge/cost/pricing.h"
#include "judge/lab/lab.h"
#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

enum class Needs { nothing, plan };

template <typename Subject>
struct Rule {
  void (*find)(const Subject&, Findings&);
  Needs needs = Needs::nothing;
};

constexpr Rule<Inquiry> about_failures[] = {
    {find_machine_fault, Needs::plan},
    {find_kernel_fault},
    {find_stray_access},
    {find_fatal_signal},
    {find_call_errors},
    {find_failures, Needs::plan},
};

constexpr Rule<Scope> about_order[] = {
    {find_races},
    {find_early_reads},
    {find_early_releases},
    {find_empty_waits},
    {find_capture_escapes},
    {find_unfinished_work, Needs::plan},
    {find_skipped_work, Needs::plan},
    {find_allocations_amid_work, Needs::plan},
};

constexpr Rule<Scope> about_speed[] = {
    {find_slow_lines},
    {check_order_against_times, Needs::plan},
};

constexpr Rule<Inquiry> about_the_whole[] = {
    {find_stale_buffers},
    {find_capture_escapes_in_setup},
    {find_page_migrations},
    {find_wrong_results, Needs::plan},
    {trace_back_to_capture_escape, Needs::plan},
    {trace_back_to_host_function, Needs::plan},
    {show_witness},
    {find_abandoned_waits},
    {find_registered_frees, Needs::plan},
    {find_leaks, Needs::plan},
};

void apply_each(const auto& rules, const auto& subject, Findings& findings) {
  for (const auto& rule : rules) {
    if (rule.needs == Needs::nothing || subject.policy.has_plan) rule.find(subject, findings);
  }
}

bool was_stopped(const Trace& trace, const Findings& findings) {
  return has_stray_access(trace) || first_stale_use(trace).use != none ||
         findings.has_error(Code::crash) || findings.has_error(Code::timeout);
}

}  // namespace

bool is_sound(const Scope& scope) {
  return !scope.job.may_fail && !(scope.policy.stops_at_failure && scope.lost_work());
}

bool apply_rules(const Inquiry& inquiry, Findings& findings) {
  apply_each(about_failures, inquiry, findings);
  if (inquiry.policy.stops_at_failure && was_stopped(inquiry.trace, findings)) return false;
  for (const Scope* scope : inquiry.by_interest) {
    if (!is_sound(*scope)) continue;
    if (scope->part == nullptr) apply_each(about_order, *scope, findings);
    if (!inquiry.policy.graded) apply_each(about_speed, *scope, findings);
  }
  apply_each(about_the_whole, inquiry, findings);
  return true;
}

}  // namespace overlab::analysis
