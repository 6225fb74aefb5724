#pragma once

#include "sim/ptx/run/core.h"

namespace overlab::ptx {

/// Makes an update that a speculative core put off.
void apply_reduction(Core& core, const Reduction& reduction);

}  // namespace overlab::ptx
