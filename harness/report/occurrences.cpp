#include "report/occurrences.h"

namespace overlab::report {
namespace {

/// An operation at the finding's line is one occurrence, with all that it races with.
std::vector<Occurrence> races_of(const Finding& finding, const Trace& trace) {
  const auto is_at_fault = [&](Id operation) {
    const Frame* frame = trace.frame(trace.operations[operation].site);
    return frame != nullptr && frame->line == finding.line && frame->file == finding.file;
  };
  std::vector<Occurrence> races;
  std::map<Id, std::size_t> by_culprit;
  for (std::size_t at = 0; at + 1 < finding.operations.size(); at += 2) {
    const Id first = finding.operations[at];
    const Id second = finding.operations[at + 1];
    const Id culprit = is_at_fault(first) && !is_at_fault(second) ? first : second;
    const auto [entry, is_new] = by_culprit.try_emplace(culprit, races.size());
    if (is_new) races.push_back({.steps = {{.operation = culprit}}});
    Occurrence& race = races[entry->second];
    race.steps.push_back({.operation = culprit == first ? second : first});
    race.missing_edges.emplace_back(first, second);
  }
  return races;
}

}  // namespace

std::vector<Occurrence> occurrences_of(const Finding& finding, const Trace& trace) {
  if (finding.code == Code::race) return races_of(finding, trace);
  std::vector<Occurrence> occurrences;
  std::map<Id, std::size_t> by_call;
  for (const Id call : finding.calls) {
    if (by_call.try_emplace(call, occurrences.size()).second) {
      occurrences.push_back({.steps = {{.call = call}}});
    }
  }
  std::set<Id> seen;
  for (const Id operation : finding.operations) {
    if (!seen.insert(operation).second) continue;
    const auto own_call = by_call.find(trace.operations[operation].call);
    if (own_call != by_call.end()) {
      std::vector<Step>& steps = occurrences[own_call->second].steps;
      steps.insert(steps.begin(), {.operation = operation});
      continue;
    }
    // Past the finding's count, work is only affected: one early release cuts several short.
    if (occurrences.empty() || occurrences.size() < finding.count) occurrences.emplace_back();
    occurrences.back().steps.push_back({.operation = operation});
  }
  return occurrences;
}

}  // namespace overlab::report
