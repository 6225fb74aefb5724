#pragma once

#include <functional>

#include "capture/record/recorder.h"

namespace overlab::inject {

/// What feeds a traced process's recorder. It is never destroyed: the program's static destructors
/// may still call CUDA.
struct Tool {
  record::Recorder& recorder;
  /// Bring the trace up to date with the device: now and then, and for the last time.
  std::function<void()> meanwhile;
  std::function<void()> at_end;
};

/// The body of InitializeInjection, which the driver calls as CUDA starts in a process that has
/// CUDA_INJECTION64_PATH set. `start` gets options under which every change goes to the journal,
/// and the time to count from. What it throws is the trace's problem.
int initialize_injection(Tool (*start)(record::Recorder::Options options, Nanos epoch));

}  // namespace overlab::inject
