#include <fmt/core.h>

#include "analysis/rules/rules.h"

namespace overlab::analysis {

void find_capture_escapes(const Trace& trace, Id first, Id end, Findings& findings) {
  std::map<Line, Finding> found;
  for (Id id = first; id < end; ++id) {
    const Call& call = trace.calls[id];
    if (!call.escaped_capture || call.operation_count == 0) continue;
    const Operation& operation = trace.operations[call.first_operation];
    if (operation.kind == OperationKind::host_work) continue;

    const auto [entry, added] = found.try_emplace(findings.line_of(call));
    Finding& finding = entry->second;
    if (added) {
      // A program may mean to run something beside its capture; a lab never does.
      finding = findings.at(call.site, Code::wrong_technique,
                            trace.lab ? Severity::error : Severity::warning);
      finding.message = fmt::format(
          "this {} escapes the capture: it runs now, once, and is missing from the graph",
          describe(trace, operation));
      finding.help =
          "a stream joins a capture by waiting for an event that was recorded in a capturing "
          "stream";
    } else {
      ++finding.count;
    }
    mark(finding.calls, id);
    mark(finding.operations, call.first_operation);
  }
  for (auto& [line, finding] : found) findings.add(line, std::move(finding));
}

}  // namespace overlab::analysis
