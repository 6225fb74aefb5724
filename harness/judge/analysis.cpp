#include "judge/analysis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "judge/cost/program_costs.h"
#include "judge/lab/lab.h"
#include "judge/rules/rules.h"
#include "judge/timeline.h"

namespace overlab {
namespace {

Finding describe_signal(const Trace& trace, const analysis::Findings& findings) {
  // The recorder leaves a row where the signal struck, if it can.
  const auto struck = std::find_if(trace.calls.rbegin(), trace.calls.rend(), [&](const Call& call) {
    return trace.name(call.name) == "fatal signal";
  });
  Finding finding =
      findings.at(struck == trace.calls.rend() ? none : struck->site, Code::crash, Severity::error);
  const int signal = trace.program->signal;
  finding.message =
      fmt::format("the program was ended by signal {} ({})", signal, ::strsignal(signal));
  finding.help = "the trace holds what was recorded until then";
  return finding;
}

Analysis analyze_program(const Trace& trace) {
  using namespace analysis;
  const Unjudged unjudged = find_unjudged(trace);
  if (!unjudged.cuda_ran) return {.metrics = measure(trace, {}), .unjudged = unjudged.reason};

  const Window whole(trace, 0, trace.calls.size());
  Findings findings(trace);
  if (trace.program && trace.program->signal != 0) {
    findings.add({none, none}, describe_signal(trace, findings));
  }
  find_call_errors(trace, 0, whole.end_call, false, first_stale_use(trace), findings);
  find_races(whole, findings);
  find_early_reads(whole, findings);
  find_early_releases(whole, findings);
  find_empty_waits(whole, first_records(trace), findings);
  find_capture_escapes(trace, 0, whole.end_call, findings);

  std::vector<Id> operations(trace.operations.size());
  std::iota(operations.begin(), operations.end(), 0);
  Analysis result{.metrics = measure(trace, operations), .timeline = outline(whole)};
  std::erase_if(operations, [&](Id id) { return !trace.operations[id].timed; });
  result.timeline.operations = std::move(operations);
  result.timeline.ideal = find_program_costs(whole, findings);
  // Operations whose calls are missing cannot be scheduled, and an ideal without them is too good.
  if (std::ranges::count(trace.operations, none, &Operation::call) > 0)
    result.timeline.ideal.clear();
  if (!result.timeline.ideal.empty()) {
    const Nanos end = std::ranges::max(result.timeline.ideal, {}, &IdealBar::end).end;
    result.metrics.ideal_ms = std::min(to_ms(end), result.metrics.span_ms);
  }

  result.unjudged = unjudged.reason;
  result.findings = std::move(findings).take();
  std::ranges::stable_sort(result.findings, {}, [](const Finding& finding) {
    const bool about_speed = finding.code >= Code::pageable_copy;
    return std::tuple(finding.severity, about_speed, -finding.cost_ms.value_or(0));
  });
  return result;
}

}  // namespace

Analysis analyze(const Trace& trace, const Thresholds& thresholds,
                 const std::vector<std::string>& facts) {
  if (!trace.lab) return analyze_program(trace);
  Analysis result = analysis::analyze_lab(trace, thresholds, facts);
  // Where a lab lets waits cost more than the whole ideal time, that time is no aim to show.
  if (thresholds.model_overlap <= 0 && thresholds.wait_cost > 1) {
    result.metrics.ideal_ms.reset();
    result.timeline.ideal.clear();
  }
  return result;
}

}  // namespace overlab
