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

}  // namespace

void find_capture_escapes(const Trace& trace, Id first, Id end, Findings& findings) {
  ByLine found(trace, findings);
  for (Id id = first; id < end; ++id) {
    const Call& call = trace.calls[id];
    if (!escapes(trace, call)) continue;
    const Operation& operation = trace.operations[call.first_operation];

    // A program may mean to run something beside its capture; a lab never does.
    const Severity severity = trace.lab ? Severity::error : Severity::warning;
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

void trace_back_to_capture_escape(const Trace& trace, Findings& findings) {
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
