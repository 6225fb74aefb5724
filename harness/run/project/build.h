#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/trace/lab_run.h"
#include "run/project/build_folder.h"
#include "run/project/project.h"

namespace overlab::project {

struct BuildOptions {
  /// The architecture of the GPU that will run it, as 90 for 9.0; or 0 for the simulator.
  int gpu = 0;
  /// Called before the slow part, and not at all if the cache has the program.
  std::function<void()> on_compile;
};

/// A program in the cache, which stays there at least as long as this lives.
struct Build {
  BuildFolder folder;
  /// Empty after a failure. The shared libraries that the project makes lie beside it.
  fs::path program;
  /// `compile`, `machine`, or `unsupported` for what the simulator cannot run.
  std::optional<Failure> failure;
  std::string warnings;
};

/// Builds a program with source lines, PTX and the shared CUDA runtime, whatever its own recipe
/// asks for, and writes only in the cache. Throws InputError unless the project makes exactly one
/// program, and MachineError.
Build build(const Project& project, const BuildOptions& options);

/// Stops a program that cannot be simulated, whether or not its library is installed.
void refuse_closed_library(Build& made);

}  // namespace overlab::project
