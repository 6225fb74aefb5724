#pragma once

#include "capture/record/recorder.h"
#include "sim/runtime/device/kernels.h"

/// The device that a test program is linked against: the simulator or a GPU.
namespace overlab::test {

/// False when there is no GPU.
bool open_device();
/// Call it before any CUDA call that should be recorded.
record::Recorder& recorder();
/// Waits for the device, unrecorded, and gives the recorded operations their times.
void drain();

/// What a launch of `mix` with these arguments does.
record::Work describe_mix(void** arguments);

}  // namespace overlab::test
