#include "judge/cases/cases.h"

#include "model/managed.h"

namespace overlab::analysis {

void find_wrong_answer(const Trace& trace, Findings& findings) {
  if (!trace.case_run || !trace.case_run->wrong) return;
  const WrongAnswer& wrong = *trace.case_run->wrong;
  const bool was_stopped = findings.has_error(Code::crash) || findings.has_error(Code::timeout);
  if (was_stopped && wrong.site == none) return;
  Finding finding = findings.at(wrong.site, Code::wrong_result, Severity::error);
  finding.message = wrong.message;
  finding.detail = wrong.detail;
  finding.help = wrong.help;
  if (finding.file.empty()) finding.file = trace.case_run->solution;
  findings.add({none, none}, std::move(finding));
}

void find_unawaited_answer(const Scope& whole, const PlannedPass& pass, Findings& findings) {
  if (findings.has_wrong_answer()) return;
  const std::vector<Id> operations = pass.scope.counted_operations();
  const Window& window = whole.window;
  for (Id node = window.size(); node-- > 0;) {
    const Id id = window.graph.nodes[node].operation;
    if (!std::ranges::binary_search(operations, id) || window.observed_order.ever_known(node))
      continue;
    if (model::is_prefetch(whole.trace, whole.trace.operations[id])) continue;
    Finding finding = findings.at(window.site_of(node), Code::unfinished_work, Severity::error);
    finding.message = "the program ends without waiting for this " +
                      describe(whole.trace, whole.trace.operations[id]);
    finding.help = "wait for every stream before the program ends: cudaDeviceSynchronize does";
    mark(finding.operations, id);
    findings.add({none, none}, std::move(finding));
    return;
  }
}

}  // namespace overlab::analysis
