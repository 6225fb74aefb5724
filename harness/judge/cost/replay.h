#pragma once

#include <vector>

#include "judge/analysis.h"
#include "judge/cost/candidates.h"
#include "judge/cost/cost_model.h"

namespace overlab::analysis {

/// The edges that are always in.
enum class Baseline {
  flows,         ///< data must be made before it is read
  needs,         ///< and bytes must be free before they are reused
  device_order,  ///< and streams, events and graphs order work as written
};

/// Schedules a scope's operations under a baseline and some candidate lines' edges. A long scope
/// has its candidates, but only its parts can be scheduled.
struct Replay {
  Replay(const Scope& replayed, const Findings& findings)
      : scope(replayed), candidates(scope.window, findings) {
    if (!scope.is_long()) costs = CostModel::of(scope);
  }

  /// From the start of the first counted operation to the end of the last.
  Nanos span(Baseline baseline, const std::vector<Id>& switched_on = {},
             std::vector<IdealBar>* bars = nullptr) const;

  /// With every candidate: the program as it was written.
  Nanos whole_span() const;

  const Scope& scope;
  const CandidateLines candidates;
  CostModel costs;
};

}  // namespace overlab::analysis
