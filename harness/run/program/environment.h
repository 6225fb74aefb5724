#pragma once

#include <map>
#include <string>

#include "run/program/trace_program.h"

namespace overlab::program {

/// The variables under which a program records its CUDA work in the folder `journals`. Throws
/// MachineError if the library that does so cannot be loaded.
std::map<std::string, std::string> recording_environment(const TraceOptions& options,
                                                         const fs::path& journals);

}  // namespace overlab::program
