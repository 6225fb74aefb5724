#pragma once

#include "judge/phases/cuts.h"
#include "judge/phases/phases.h"

namespace overlab::analysis {

/// Marks the baselines among the phases that are not warm-ups, and chooses the work to price.
/// `goes` has one entry for each phase.
void assign_roles(Phases& phases, const std::deque<Go>& goes);

}  // namespace overlab::analysis
