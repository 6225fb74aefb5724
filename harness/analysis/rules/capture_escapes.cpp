#include <fmt/core.h>

#include "analysis/rules/by_line.h"
#include "analysis/rules/rules.h"

namespace overlab::analysis {

void find_capture_escapes(const Trace& trace, Id first, Id end, Findings& findings) {
  ByLine found(trace, findings);
  for (Id id = first; id < end; ++id) {
    const Call& call = trace.calls[id];
    if (!call.escaped_capture || call.operation_count == 0) continue;
    const Operation& operation = trace.operations[call.first_operation];
    if (operation.kind == OperationKind::host_work) continue;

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

}  // namespace overlab::analysis
