#pragma once

#include "base/files.h"
#include "model/trace/trace.h"

namespace overlab::import {

/// Reads what `nsys export --type sqlite` writes. An export also holds its user's environment,
/// so only the CUDA tables are read, and only the strings that they name.
Trace read_nsight(const fs::path& path, const std::string& origin);

}  // namespace overlab::import
