#pragma once

#include "capture/record/recorder.h"

namespace overlab::inject {

/// From now on the trace also gets what tells a program's phases apart: whether an upload's source
/// has changed, and the ranges that the program names with NVTX. The recorder must live for ever.
void record_phase_hints(record::Recorder& recorder);

}  // namespace overlab::inject
