#pragma once

#include "base/sandbox/process.h"
#include "run/program/trace_program.h"

namespace overlab::program {

inline constexpr const char* predicted_times_limit =
    "Real times. The program ran on the simulator, so every time is predicted, even those that its "
    "own timers gave and that it printed.";

/// The trace of a run that has ended, from the journals of its processes: with source lines, how it
/// ended, and what it cannot show.
Trace read_recording(const fs::path& journals, const sandbox::Outcome& outcome,
                     const TraceOptions& options);

}  // namespace overlab::program
