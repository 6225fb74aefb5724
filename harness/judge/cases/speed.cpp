#include <fmt/core.h>

#include "judge/cases/cases.h"
#include "judge/cost/pricing.h"
#include "judge/lab/lab.h"
#include "judge/timeline.h"

namespace overlab::analysis {
namespace {

/// For too little overlap that no line accounts for.
Finding unexplained_shortfall(const PlannedPass& pass, const Findings& findings) {
  const Scope& scope = pass.scope;
  const auto kernels = scope.stages.find({OperationKind::kernel, ""});
  const Id site =
      kernels == scope.stages.end() ? none : scope.window.site_of(kernels->second.nodes.front());
  Finding finding = findings.at(site, Code::wrong_technique, Severity::error);
  finding.help = "give each piece its own upload, kernel and download, on one of several streams";
  if (!scope.stages.contains({OperationKind::upload, ""})) {
    finding.message = "this kernel works on the host's memory, so there are no copies to overlap";
  } else if (!nominal_ideal(pass.job).can_overlap()) {
    finding.message = "one stage takes nearly all the time, so there is nothing to hide behind it";
    finding.help = "launch enough threads to fill the device, and do each part of the work once";
  } else {
    finding.message = fmt::format("the order allows an overlap of {:.2f}, and {:.2f} is needed",
                                  pass.overlap, scope.policy.thresholds.model_overlap);
  }
  return finding;
}

/// A blocking copy is not priced for its memory, and yet that is the next thing in its way.
void note_pageable_memory(const Scope& scope, Findings& findings) {
  for (const Id id : scope.counted_operations()) {
    const Operation& copy = scope.trace.operations[id];
    if (!is_transfer(copy.kind) || copy.host_memory != Memory::pageable) continue;
    Finding finding = findings.at(copy.site, Code::pageable_copy, Severity::note);
    finding.message = fmt::format(
        "this {} uses pageable memory, which is several times slower and cannot overlap",
        describe(scope.trace, copy));
    finding.help = "allocate the host's arrays with cudaMallocHost";
    findings.add(findings.line_of(copy.site, none), std::move(finding));
    return;
  }
}

/// A process's first copy and first launch take a GPU this much longer, together, under CUPTI.
constexpr Nanos cost_of_starting = 300 * microsecond;
/// An overlap below this on a GPU is worth a warning, whatever the rubric asks.
constexpr double notable_overlap = 0.5;

bool is_only_starting(const Scope& scope) {
  const std::vector<Operation>& operations = scope.trace.operations;
  const auto first = std::ranges::find(operations, OperationKind::kernel, &Operation::kind);
  const Measurement& measured = *scope.measured;
  return first != operations.end() && scope.has_call(first->call) &&
         measured.ideal.overlap(measured.span - cost_of_starting) >= notable_overlap;
}

void compare_with_gpu(const PlannedPass& pass, Findings& findings) {
  const Scope& scope = pass.scope;
  const std::optional<Severity> severity = measured_shortfall(pass);
  if (!severity) return;
  Finding finding = describe_pause(scope, *scope.measured, findings);
  finding.severity = *severity;
  if (is_only_starting(scope)) {
    finding.help =
        "a program's first copy and first launch are slow; run one small piece beforehand, as a "
        "warm-up";
  }
  findings.add({none, none}, std::move(finding));
}

}  // namespace

std::optional<Severity> measured_shortfall(const PlannedPass& pass) {
  const Scope& scope = pass.scope;
  const Thresholds& asked = scope.policy.thresholds;
  if (!scope.trace.measured() || !scope.measured || asked.model_overlap <= 0 ||
      pass.overlap < asked.model_overlap) {
    return std::nullopt;
  }
  if (scope.measured->overlap < asked.measured_overlap) return Severity::error;
  if (scope.measured->overlap >= notable_overlap) return std::nullopt;
  // The driver does part of a prefetch on the thread that asks for it, which no program can mend.
  return is_only_starting(scope) || scope.has_prefetch() ? Severity::note : Severity::warning;
}

void judge_speed(const PlannedPass& pass, Findings& findings) {
  const Scope& scope = pass.scope;
  const bool is_enough = pass.overlap >= scope.policy.thresholds.model_overlap;
  Findings lines(scope.trace);
  find_slow_lines(scope, lines);
  const bool lacks_cause = !is_enough && !lines.has_error() && !findings.has_wrong_answer();
  const bool faults =
      find_faults(scope, lacks_cause ? Severity::error : Severity::warning, findings);
  if (lacks_cause && !faults) {
    lines.add({none, none}, unexplained_shortfall(pass, lines));
  }
  if (!is_enough && !lines.has_error(Code::pageable_copy)) note_pageable_memory(scope, lines);
  findings.absorb(std::move(lines), is_enough ? Severity::note : Severity::error);
  compare_with_gpu(pass, findings);
}

void show_pass(const PlannedPass& pass, Analysis& result) {
  const Scope& scope = pass.scope;
  const Metrics of_phase = result.metrics;
  result.metrics = measure(scope.trace, scope.counted_operations());
  result.metrics.migrated_bytes = of_phase.migrated_bytes;
  result.metrics.migration_ms = of_phase.migration_ms;
  result.metrics.model_overlap = pass.overlap;
  result.shown_phase = &phase_of(result.phases, scope.phase.end_call - 1) - result.phases.data();
  result.timeline.ideal.clear();
  if (!scope.measured) return;
  result.metrics.overlap = scope.measured->overlap;
  result.metrics.ideal_ms = to_ms(std::min(scope.measured->ideal.span, scope.measured->span));
  result.timeline.ideal = scope.measured->ideal.bars;
}

}  // namespace overlab::analysis
