#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "capture/lines/resolver.h"
#include "judge/analysis.h"
#include "model/trace/trace.h"

namespace overlab::program {

struct TraceOptions {
  std::vector<std::string> command;
  bool output_to_stderr = false;
  /// On the simulator, which takes the place of the shared CUDA runtime; else on a GPU.
  bool simulated = false;
  /// Kernels' bytes are measured, which on a GPU takes a second run, and a race gets a witness.
  bool exact = false;
  /// Where a GPU cannot measure them they are guessed. Else the trace has a problem.
  bool may_guess = false;
  /// CUDA loads all kernels as it starts, so that no first launch waits for the device.
  bool loads_eagerly = false;
  /// Says why the program made no CUDA call, for the trace's problem. It may amend the trace.
  std::function<std::string(Trace&)> explain_silence;
  /// Called when a run that the user does not see is taking long.
  std::function<void()> on_long_rerun;
  /// Zero for none. The time that the simulator spends on kernels does not count.
  std::chrono::milliseconds timeout{0};
  /// Searched first for shared libraries.
  std::vector<fs::path> library_folders;
  lines::Resolver::Options naming;
  /// Whether the files that its lines name are read. A program that is being graded could name any.
  bool loads_sources = true;
};

struct Judged {
  Trace trace;
  Analysis analysis;
};

Judged judge(Trace trace);

/// Runs a program, unmodified, and records the CUDA work of it and of its children. It shares our
/// input and output. Throws InputError when there is no such program. When the machine keeps the
/// program from being recorded, the trace's `problem` says why.
Judged trace_program(const TraceOptions& options);

}  // namespace overlab::program
