#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "capture/lines/resolver.h"
#include "model/trace/trace.h"

namespace overlab::program {

struct TraceOptions {
  std::vector<std::string> command;
  bool output_to_stderr = false;
  /// On the simulator, which takes the place of the shared CUDA runtime; else on a GPU.
  bool simulated = false;
  /// CUDA is known to work, so if no call is seen the driver need not be asked why.
  bool can_start_cuda = false;
  /// Zero for none. The time that the simulator spends on kernels does not count.
  std::chrono::milliseconds timeout{0};
  /// Searched first for shared libraries.
  std::vector<fs::path> library_folders;
  lines::Resolver::Options naming;
};

/// Runs a program, unmodified, and records the CUDA work of it and of its children. It shares our
/// input and output. Throws InputError when there is no such program. When the machine keeps the
/// program from being recorded, the trace's `problem` says why.
Trace trace_program(const TraceOptions& options);

}  // namespace overlab::program
