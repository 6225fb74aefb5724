#pragma once

#include "judge/metrics.h"
#include "judge/phases/cuts.h"

namespace overlab::analysis {

/// Names each phase that has no name yet: after the NVTX range that holds it and no other, or by
/// the lines that time it or submit it. `goes` has one entry for each phase.
void name_phases(const Trace& trace, const Timers& timers, std::vector<ProgramPhase>& phases,
                 const std::deque<Go>& goes);

}  // namespace overlab::analysis
