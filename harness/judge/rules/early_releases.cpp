#include <fmt/core.h>

#include "judge/rules/by_line.h"
#include "judge/rules/rules.h"

namespace overlab::analysis {

void find_early_releases(const Scope& scope, Findings& findings) {
  const Window& window = scope.window;
  ByLine found(window.trace, findings);
  for (const Need& need : window.needs) {
    if (need.met || !window.is_release(need.second)) continue;
    if (!need.certain && window.trace.exact) continue;
    const Id id = window.graph.nodes[need.second].call;
    const Call& call = window.trace.calls[id];
    // cudaFree waits in practice, though CUDA does not promise it.
    const bool waited =
        window.observed_order.known_before(need.first, id) ||
        (call.kind == CallKind::release && window.observed_order.ever_known(need.first));
    if (waited && !scope.policy.unpromised_release) continue;

    const Severity unwaited = need.certain ? Severity::error : Severity::warning;
    const Severity severity = waited ? *scope.policy.unpromised_release : unwaited;
    Finding& folded = found.note(id, Code::unfinished_work, severity, [&](Finding& finding) {
      const Id site = window.site_of(need.first);
      finding.message = fmt::format("this releases memory that the {} at {} may still be using",
                                    describe(window, need.first), findings.where(site));
      finding.help = waited ? "the call happens to wait, but CUDA does not promise it: release "
                              "the memory after the work has been joined"
                            : "release it on the stream that uses it, or after joining that stream";
      finding.related.push_back(findings.related(site, "still in flight"));
    });
    mark(folded.operations, window.graph.nodes[need.first].operation);
  }
  std::move(found).report();
}

}  // namespace overlab::analysis
