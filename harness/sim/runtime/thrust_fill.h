#pragma once

#include <string_view>

#include "sim/runtime/simulator.h"

namespace overlab::sim {

/// The kernel with which Thrust fills a new vector of floats, if that is what this demangled name
/// is. A solution launches it just by owning a thrust::device_vector.
std::shared_ptr<const Kernel> thrust_fill(std::string_view name);

}  // namespace overlab::sim
