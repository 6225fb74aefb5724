#pragma once

#include <memory>

#include "judge/scope.h"

namespace overlab::analysis {

/// A whole program's pass, held against the pipeline that its own work could make: the same bytes
/// and the same kernel time in equal pieces. The program's own cut would let one piece score 1.
struct PlannedPass {
  PlannedPass(const Trace& trace, const Pass& pass, const Thresholds& thresholds, int pieces);
  PlannedPass(const PlannedPass&) = delete;
  PlannedPass& operator=(const PlannedPass&) = delete;

  const LabJob job;
  const Scope scope;
  const double overlap;  ///< what its order allows on the model device
};

/// The case's pass with the most overlap, or null if it has none.
std::unique_ptr<PlannedPass> best_pass(const Trace& trace, const Thresholds& thresholds,
                                       int pieces);

}  // namespace overlab::analysis
