#include <fmt/core.h>

#include <algorithm>

#include "judge/order/gates.h"
#include "judge/rules/race_wording.h"
#include "judge/rules/rules.h"
#include "model/footprint.h"

namespace overlab::analysis {
namespace {

constexpr std::size_t most_related = 5;

/// The races that are shown at one line.
struct RaceGroup {
  Race race;
  std::vector<Line> others;
  Id last_culprit = none;
};

/// The call that queued the work had waited for it, as a copy to managed memory does.
bool was_done_on_return(const Window& window, Id node) {
  return window.observed_order.learnt_by(node) == window.graph.nodes[node].call;
}

bool is_race(const Window& window, const Need& need) {
  if (need.met || window.is_release(need.second)) return false;
  if (!need.certain && window.trace.exact) return false;  // that kernel is named as unchecked
  return !is_host_access(*window.operation_of(need.second)) ||
         !was_done_on_return(window, need.first);
}

/// A kernel that reads bytes before their first upload has to follow it, whichever was submitted
/// first.
bool reads_before_upload(const Window& window, const Need& need) {
  const Operation& first = *window.operation_of(need.first);
  const Operation& upload = *window.operation_of(need.second);
  if (first.kind != OperationKind::kernel || upload.kind != OperationKind::upload ||
      upload.accesses.empty()) {
    return false;
  }
  const Access& target = upload.accesses.back();
  const auto writes_there = [&](const Operation* operation) {
    return operation != nullptr && std::ranges::any_of(operation->accesses, [&](const Access& one) {
             return one.writes() && model::meet(one, target, target.extent());
           });
  };
  return !writes_there(&first) &&
         std::ranges::none_of(window.needs_of(need.first), [&](const Need& earlier) {
           return earlier.flow && writes_there(window.operation_of(earlier.first));
         });
}

void add_to_group(const Window& window, const Need& need, Id culprit, RaceGroup& group,
                  const Findings& findings) {
  Finding& finding = group.race.finding;
  if (group.last_culprit != none && group.last_culprit != culprit) ++finding.count;
  group.last_culprit = culprit;

  const Id other = culprit == need.first ? need.second : need.first;
  const Line line = findings.line_of(window.site_of(other), window.call_of(other).name);
  if (!window.operation_of(need.second)->noticed && group.others.size() < most_related &&
      std::ranges::find(group.others, line) == group.others.end()) {
    const char* role = other == need.first ? "has to finish first" : "uses those bytes";
    finding.related.insert(
        finding.related.begin() + std::ssize(group.others),
        findings.related(window.site_of(other),
                         fmt::format("the {} that {}", describe(window, other), role)));
    group.others.push_back(line);
  }
  if (window.operation_of(need.first) != nullptr) {
    const bool is_reversed = need.certain && reads_before_upload(window, need);
    mark(finding.operations, window.graph.nodes[is_reversed ? need.second : need.first].operation);
    mark(finding.operations, window.graph.nodes[is_reversed ? need.first : need.second].operation);
  }
}

}  // namespace

void find_races(const Scope& scope, Findings& findings) {
  const Window& window = scope.window;
  const auto line_of = [&](Id node) {
    return findings.line_of(window.site_of(node), window.call_of(node).name);
  };
  std::map<std::pair<Line, bool>, RaceGroup> groups;
  // Finding the cause takes a search, so the first race between two lines speaks for the rest.
  std::map<std::tuple<Line, Line, bool>, bool> blames_first;
  const Gates gates(window);
  for (const Need& need : window.needs) {
    if (!is_race(window, need) || gates.excuses(need)) continue;
    const auto [known, is_new] =
        blames_first.try_emplace({line_of(need.first), line_of(need.second), need.certain});
    if (is_new) {
      Race race = describe_race(window, need, scope.policy, findings);
      known->second = race.culprit == need.first;
      const std::pair key(line_of(race.culprit), need.certain);
      const auto [group, added] = groups.try_emplace(key, RaceGroup{race});
      // Of a kernel's two overruns, the one that writes says more.
      if (!added && race.overwrites && !group->second.race.overwrites) {
        Finding& kept = group->second.race.finding;
        std::tie(kept.message, kept.help) = std::tie(race.finding.message, race.finding.help);
        group->second.race.buffer = race.buffer;
        group->second.race.overwrites = true;
      }
    }
    const Id culprit = known->second ? need.first : need.second;
    add_to_group(window, need, culprit, groups.at({line_of(culprit), need.certain}), findings);
  }
  for (auto& [key, group] : groups) {
    Race& race = group.race;
    std::vector<Related>& related = race.finding.related;
    if (race.segment && std::ranges::count(related, race.segment->line, &Related::line) == 0) {
      related.push_back(*race.segment);
    }
    if (race.buffer) related.push_back(*race.buffer);
    findings.add(key.first, std::move(race.finding));
  }
}

}  // namespace overlab::analysis
