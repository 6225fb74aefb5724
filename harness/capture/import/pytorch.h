#pragma once

#include <optional>

#include "model/format/input.h"
#include "model/trace/trace.h"

namespace overlab::import {

/// Reads the Trace Event JSON that PyTorch's profiler (Kineto) writes. Gives nothing when the
/// document turns out to be one of our own traces with its keys in another order.
std::optional<Trace> read_pytorch(Input& input);

}  // namespace overlab::import
