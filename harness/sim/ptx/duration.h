#pragma once

#include <cstdint>

#include "sim/ptx/launch.h"

namespace overlab::ptx {

/// How long the launch would run with a GPU to itself, in nanoseconds.
std::uint64_t predict_duration(const Kernel& kernel, const Launch& launch,
                               const Counters& counters);

}  // namespace overlab::ptx
