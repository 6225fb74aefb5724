#include <fmt/core.h>

#include "analysis/rules/rules.h"

namespace overlab::analysis {

void find_early_releases(const Window& window, Findings& findings) {
  std::map<Line, Finding> found;
  for (const Need& need : window.needs) {
    if (need.met || !window.is_release(need.second)) continue;
    const Id id = window.graph.nodes[need.second].call;
    const Call& call = window.trace.calls[id];
    // cudaFree waits in practice, though CUDA does not promise it. Outside a lab that is clean-up.
    const bool waited = window.seen.known_before(need.first, id) ||
                        (call.kind == CallKind::release && window.seen.ever_known(need.first));
    if (waited && !window.trace.lab) continue;

    const Severity severity = need.certain && !waited ? Severity::error : Severity::warning;
    const auto [entry, added] = found.try_emplace(findings.line_of(call));
    Finding& finding = entry->second;
    if (added || severity < finding.severity) {
      const Id site = window.site_of(need.first);
      finding = findings.at(call.site, Code::unfinished_work, severity);
      finding.message = fmt::format("this releases memory that the {} at {} may still be using",
                                    describe(window, need.first), findings.where(site));
      finding.help = waited ? "the call happens to wait, but CUDA does not promise it: release "
                              "the memory after the work has been joined"
                            : "release it on the stream that uses it, or after joining that stream";
      finding.related.push_back(findings.related(site, "still in flight"));
    } else if (finding.calls.back() != id) {
      ++finding.count;
    }
    mark(finding.calls, id);
    mark(finding.operations, window.graph.nodes[need.first].operation);
  }
  for (auto& [line, finding] : found) findings.add(line, std::move(finding));
}

}  // namespace overlab::analysis
