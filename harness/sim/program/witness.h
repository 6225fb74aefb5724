#pragma once

#include "capture/record/recorder.h"
#include "sim/runtime/simulator.h"

namespace overlab::sim {

/// Gives the simulator a kernel that only takes time, for `hold_if_due`.
void add_hold_kernel(Simulator& simulator);

/// In a witness run, queues that kernel ahead of the one call whose work is to start late.
void hold_if_due(record::Recorder& recorder, const record::Submission& next);

}  // namespace overlab::sim
