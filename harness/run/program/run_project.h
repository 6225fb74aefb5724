#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "run/program/trace_program.h"
#include "run/project/project.h"

namespace overlab::program {

struct RunOptions {
  /// Gives the architecture of the GPU to run on, or throws MachineError. Empty for the simulator.
  std::function<int()> find_gpu;
  std::vector<std::string> arguments;
  bool output_to_stderr = false;
  std::chrono::milliseconds timeout{0};  ///< of the run alone; zero for none
  /// Called before a build that the cache does not have.
  std::function<void()> on_compile;
  /// Called before the program starts, with the compiler's warnings.
  std::function<void(const std::string&)> on_built;
  std::function<void()> on_long_rerun;  ///< as in TraceOptions
};

/// Builds a whole program, runs it in the current folder, and records it. A compile error is the
/// trace's `program.failure`; what keeps it from being judged is its `problem`. Throws InputError.
Judged run_project(const project::Project& project, const RunOptions& options);

}  // namespace overlab::program
