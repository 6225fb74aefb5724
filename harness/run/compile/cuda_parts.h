#pragma once

#include <vector>

#include "base/files.h"
#include "run/compile/toolkit.h"

// The runners, the tracing libraries, the simulator's libcudart and the stock drivers each serve
// one major version of CUDA, and are in lib/overlab/cuda-MAJOR. A build has one such folder, and
// the package has several.
namespace overlab::compile {

/// Every such folder, the newest CUDA's first.
std::vector<fs::path> all_cuda_parts();

bool has_cuda_parts(const Toolkit& toolkit);

/// The folder for what this toolkit compiles. Throws MachineError if there is none.
fs::path cuda_parts(const Toolkit& toolkit);

}  // namespace overlab::compile
