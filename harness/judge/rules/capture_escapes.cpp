#include <fmt/core.h>

#include <algorithm>

#include "judge/rules/by_line.h"
#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

bool escapes(const Trace& trace, const Call& call) {
  return call.escaped_capture && call.operation_count > 0 &&
         trace.operations[call.first_operation].kind != OperationKind::host_work;
}

void find_escapes_in(const Trace& trace, const Phase& phase, Severity severity,
                     Findings& findings) {
  ByLine found(trace, findings);
  for (Id id = phase.first_call; id < phase.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (!escapes(trace, call)) continue;
    const Operation& operation = trace.operations[call.first_operation];
    Finding& folded = found.note(id, Code::wrong_technique, severity, [&](Finding& finding) {
      finding.message = fmt::format(
          "this {} escapes the capture: it runs now, once, and is missing from the graph",
          describe(trace, operation));
      finding.help =
          "a stream joins a capture by waiting for an event that was recorded in a capturing "
          "stream";
    });
    mark(folded.operations, call.first_operation);
  }
  std::move(found).report();
}

}  // namespace

void find_capture_escapes(const Scope& scope, Findings& findings) {
  find_escapes_in(scope.trace, scope.phase, scope.policy.capture_escape, findings);
}

void find_capture_escapes_in_setup(const Inquiry& inquiry, Findings& findings) {
  for (const Phase& phase : inquiry.run.phases) {
    if (phase.kind != PhaseKind::setup) continue;
    find_escapes_in(inquiry.trace, phase, inquiry.policy.capture_escape, findings);
  }
}

void trace_back_to_capture_escape(const Inquiry& inquiry, Findings& findings) {
  const Trace& trace = inquiry.trace;
  const auto escape =
      std::ranges::find_if(trace.calls, [&](const Call& call) { return escapes(trace, call); });
  if (escape == trace.calls.end()) return;
  for (const Code code : {Code::work_skipped, Code::wrong_result}) {
    if (Finding* consequence = findings.first_error(code)) {
      consequence->help = fmt::format("the work at {} escapes the capture; mend that first",
                                      findings.where(escape->site));
    }
  }
}

}  // namespace overlab::analysis
