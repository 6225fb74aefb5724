#include "run/cases/groups.h"

#include <map>
#include <numeric>

#include "judge/order/window.h"
#include "judge/phases/phases.h"

namespace overlab::cases {
namespace {

/// Deliveries that have an operation in common behind them, as an array and its total do.
std::map<std::size_t, std::vector<std::size_t>> by_shared_work(
    const Flows& flows, const std::vector<Delivery>& deliveries) {
  std::vector<std::size_t> leaders(deliveries.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::size_t at) {
    while (leaders[at] != at) at = leaders[at] = leaders[leaders[at]];
    return at;
  };
  std::map<Id, std::size_t> serves;  // by operation: one delivery that it has a part in
  for (std::size_t at = 0; at < deliveries.size(); ++at) {
    std::vector<Id> open;
    for (const Piece& piece : deliveries[at]) open.push_back(piece.operation);
    while (!open.empty()) {
      const auto [known, is_new] = serves.try_emplace(open.back(), at);
      open.pop_back();
      if (is_new) {
        for (const Flow::Source& source : flows[known->first].sources) {
          open.push_back(source.operation);
        }
      } else {
        const std::size_t later = leader_of(at);
        const std::size_t earlier = leader_of(known->second);
        leaders[std::max(earlier, later)] = std::min(earlier, later);
      }
    }
  }
  std::map<std::size_t, std::vector<std::size_t>> groups;
  for (std::size_t at = 0; at < deliveries.size(); ++at) groups[leader_of(at)].push_back(at);
  return groups;
}

}  // namespace

std::vector<std::vector<std::size_t>> group_deliveries(const Trace& trace, const Flows& flows,
                                                       const std::vector<Delivery>& deliveries) {
  if (deliveries.size() < 2) return {};
  const analysis::Phases phases =
      analysis::find_phases(analysis::Window(trace, 0, trace.calls.size()));
  std::map<const ProgramPhase*, std::vector<std::size_t>> by_phase;
  std::map<Id, std::vector<std::size_t>> by_site;
  std::map<std::pair<const ProgramPhase*, Id>, std::vector<std::size_t>> by_both;
  for (std::size_t at = 0; at < deliveries.size(); ++at) {
    const Operation& last = trace.operations[deliveries[at].back().operation];
    const ProgramPhase* const phase = &phase_of(phases.list, last.call);
    by_both[{phase, last.site}].push_back(at);
    by_phase[phase].push_back(at);
    by_site[last.site].push_back(at);
  }

  std::vector<std::vector<std::size_t>> groups;
  const auto add = [&](const std::vector<std::size_t>& group) {
    if (group.size() > 1 && std::ranges::count(groups, group) == 0) groups.push_back(group);
  };
  for (const auto& [key, group] : by_shared_work(flows, deliveries)) add(group);
  for (const auto& [key, group] : by_both) add(group);
  for (const auto& [key, group] : by_phase) add(group);
  for (const auto& [key, group] : by_site) add(group);
  std::vector<std::size_t> all(deliveries.size());
  std::iota(all.begin(), all.end(), 0);
  add(all);
  return groups;
}

Delivery join_deliveries(const std::vector<Delivery>& deliveries,
                         const std::vector<std::size_t>& group) {
  Delivery pieces;
  for (const std::size_t at : group) {
    pieces.insert(pieces.end(), deliveries[at].begin(), deliveries[at].end());
  }
  std::ranges::stable_sort(pieces, {}, &Piece::operation);
  return pieces;
}

std::vector<Attempt> lone_attempts(const Trace& trace, const Flows& flows) {
  const std::vector<bool> spent(flows.size());
  std::vector<Attempt> attempts;
  for (Delivery& delivery : find_deliveries(trace, flows)) {
    Attempt attempt = trace_back(trace, flows, std::move(delivery), spent);
    if (!attempt.kernels.empty()) attempts.push_back(std::move(attempt));
  }
  return attempts;
}

std::vector<Attempt> all_attempts(const Trace& trace, const Flows& flows) {
  std::vector<Attempt> attempts = lone_attempts(trace, flows);
  std::vector<Delivery> deliveries;
  for (const Attempt& attempt : attempts) deliveries.push_back(attempt.outputs);
  const std::vector<bool> spent(flows.size());
  for (const std::vector<std::size_t>& group : group_deliveries(trace, flows, deliveries)) {
    attempts.push_back(trace_back(trace, flows, join_deliveries(deliveries, group), spent));
  }
  return attempts;
}

}  // namespace overlab::cases
