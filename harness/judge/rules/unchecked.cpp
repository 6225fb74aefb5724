#include <map>

#include "judge/rules/rules.h"

namespace overlab::analysis {

// As long as each guessed kernel is ordered with all other work, it is enough to hold an operation
// against the latest of them, and one of them against the operations since.
bool has_unordered_guess(const Window& window) {
  struct Process {
    Id guess = none;
    std::vector<Id> since;
  };
  std::map<Id, Process> processes;
  for (Id node = 0; node < window.size(); ++node) {
    const Operation* operation = window.operation_of(node);
    if (window.graph.nodes[node].kind != model::NodeKind::operation ||
        operation->kind == OperationKind::host_work) {
      continue;
    }
    Process& process = processes[window.call_of(node).process];
    const auto precedes = [&](Id earlier) { return window.precedence.ordered(earlier, node); };
    if (process.guess != none && !precedes(process.guess)) return true;
    if (!operation->is_guessed()) {
      process.since.push_back(node);
      continue;
    }
    if (!std::ranges::all_of(process.since, precedes)) return true;
    process = {node};
  }
  return false;
}

}  // namespace overlab::analysis
