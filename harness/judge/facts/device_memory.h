#pragma once

#include "judge/facts.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// The most bytes that the device has for its work at one time: its own allocations, managed
/// memory, variables, and any buffer of the host's that a kernel works on in place.
Fact peak_device_memory(const Inquiry& inquiry);

}  // namespace overlab::analysis
