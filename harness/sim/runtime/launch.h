#pragma once

#include "sim/runtime/request.h"

namespace overlab::sim {

/// Queues or captures a kernel, and records the events that its attributes name.
void launch_kernel(Request& request, const cudaLaunchConfig_t& config, const void* stub,
                   void** arguments);

/// Refuses a grid that does not suit a cooperative launch or its clusters.
void check_grid(const Launch& launch, const Attributes& attributes);

/// Whether the grid takes no more of the device than one of its slots for small kernels.
bool is_narrow(const Launch& launch, const model::DeviceModel& device);

/// How many blocks of this size one multiprocessor holds at once.
int resident_blocks(int threads, std::size_t shared_bytes);

}  // namespace overlab::sim
