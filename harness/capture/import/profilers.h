#pragma once

#include <optional>

#include "base/files.h"
#include "model/format/input.h"
#include "model/trace/trace.h"

namespace overlab::import {

/// Reads what `nsys export --type sqlite` writes. An export also holds its user's environment,
/// so only the CUDA tables are read, and only the strings that they name.
Trace read_nsight(const fs::path& path, const std::string& origin);

/// Reads the Trace Event JSON that PyTorch's profiler (Kineto) writes. Gives nothing when the
/// document turns out to be one of our own traces with its keys in another order.
std::optional<Trace> read_pytorch(Input& input);

}  // namespace overlab::import
