#pragma once

#include <string>

#include "base/files.h"
#include "run/compile/toolkit.h"

namespace overlab::project {

/// A toolkit may be newer than the one that overlab was built with. This is a function of its CUDA
/// runtime that a file in the folder calls, and the simulator's lacks; empty if there is none.
std::string function_too_new_in(const fs::path& folder, const compile::Toolkit& toolkit);

}  // namespace overlab::project
