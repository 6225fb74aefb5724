#pragma once

#include "base/sandbox/process.h"
#include "run/program/trace_program.h"

namespace overlab::program {

/// The trace of a run that has ended, from the journals of its processes: with source lines, how it
/// ended, and what it cannot show.
Trace read_recording(const fs::path& journals, const sandbox::Outcome& outcome,
                     const TraceOptions& options);

}  // namespace overlab::program
