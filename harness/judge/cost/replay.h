#pragma once

#include <vector>

#include "judge/analysis.h"
#include "judge/cost/candidates.h"
#include "judge/cost/cost_model.h"

namespace overlab::analysis {

/// The edges that are always in.
enum class Baseline {
  /// What is left with all else mended: each piece has pinned buffers of its own, even one that
  /// was downloaded into and is uploaded from, and the host does nothing but submit.
  bare,
  flows,         ///< data must be made before it is read
  needs,         ///< and bytes must be free before they are reused
  device_order,  ///< and streams, events and graphs order work as written
};

/// Schedules a scope's operations under a baseline and some candidate lines' edges. A long scope
/// has its candidates, but only its parts can be scheduled.
struct Replay {
  Replay(const Scope& replayed, const Findings& findings)
      : scope(replayed), candidates(scope, findings), kept(candidates.list.size()) {
    if (!scope.is_long()) costs = CostModel::of(scope);
  }

  struct Outcome {
    Nanos span = 0;      ///< from the start of the first counted operation to the end of the last
    Nanos in_a_row = 0;  ///< the sum of their durations
  };
  Outcome run(Baseline baseline, const std::vector<Id>& switched_on = {},
              std::vector<IdealBar>* bars = nullptr) const;
  Nanos span(Baseline baseline, const std::vector<Id>& switched_on = {}) const {
    return run(baseline, switched_on).span;
  }

  /// With every candidate: the program as it was written.
  Outcome as_written() const;
  Nanos whole_span() const { return as_written().span; }

  const Scope& scope;
  const CandidateLines candidates;
  CostModel costs;
  /// By candidate: a wait that is there to stay. It holds under every baseline, so that no other
  /// line is blamed for what it keeps apart.
  std::vector<bool> kept;
};

}  // namespace overlab::analysis
