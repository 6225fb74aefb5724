#pragma once

#include "run/cases/answer.h"

// A GPU's part in grading a whole program. The simulator's run gives the points wherever it can.
namespace overlab::cases {

/// Runs the case on the GPU too, if the simulator found its answer right. It may turn that to wrong
/// or to undecided.
void confirm_on_gpu(const Trial& trial, Run& simulated, Answer& answer);

/// Gives the simulator's trace, which has its CaseRun, the times of the best of a few runs.
void add_measured_times(const Trial& trial, Trace& trace);

/// For what the simulator cannot run: a run whose trace has the order, the footprints and the times
/// that a GPU gave. `reason` says why.
std::unique_ptr<Run> run_on_gpu_alone(const Trial& trial, const std::string& reason);

}  // namespace overlab::cases
