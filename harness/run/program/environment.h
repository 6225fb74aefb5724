#pragma once

#include <map>
#include <string>

#include "run/program/trace_program.h"

namespace overlab::program {

using Environment = std::map<std::string, std::string>;

/// What a run on a GPU finds out, beside its calls. One on the simulator finds out both.
enum class Measure { times, bytes };

/// The variables under which a program records its CUDA work in the folder `journals`. Throws
/// MachineError if the library that does so cannot be loaded.
Environment recording_environment(const TraceOptions& options, Measure measure,
                                  const fs::path& journals);

/// Why this build cannot measure kernels' bytes on a GPU, and the fix. Empty if it can.
std::string problem_with_measuring();

}  // namespace overlab::program
