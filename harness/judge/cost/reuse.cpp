#include <fmt/core.h>

#include <set>

#include "judge/cost/pricing.h"

namespace overlab::analysis {

// Where the order that a reused buffer needs is missing, the finding is the race.
std::optional<PricedLine> price_reuse(const Replay& replay, Nanos flows, Nanos needs,
                                      const Findings& findings) {
  const Scope& scope = replay.scope;
  const Window& window = scope.window;
  const auto reuses = [&](const Need& need) {
    return need.met && !need.flow && scope.counts[need.first] && scope.counts[need.second];
  };
  const auto first = std::ranges::find_if(window.needs, reuses);
  if (first == window.needs.end() || needs <= flows) return std::nullopt;
  const Id site = window.site_of(first->second);
  Finding finding = findings.at(site, Code::false_dependency, Severity::note);
  finding.message = fmt::format(
      "this {} reuses a buffer, so it cannot start until an earlier chunk is done with it",
      describe(scope.trace, *window.operation_of(first->second)));
  finding.help = "give each chunk its own part of the buffer, or take turns among several";
  std::set<Id> operations;
  for (const Need& need : window.needs) {
    if (reuses(need) && window.site_of(need.second) == site) {
      operations.insert(window.graph.nodes[need.second].operation);
    }
  }
  finding.count = operations.size();
  for (const Id operation : operations) mark(finding.operations, operation);
  finding.cost_ms = shown_scale(replay) * to_ms(needs - flows);
  return PricedLine{findings.line_of(site, none), std::move(finding), none, needs - flows};
}

}  // namespace overlab::analysis
