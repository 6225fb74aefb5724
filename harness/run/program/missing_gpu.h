#pragma once

#include <string>

namespace overlab::program {

/// Why a program made no CUDA call that could be seen, and the fix. CUDA tells a tool nothing
/// unless it starts, so this asks the driver afterwards, in our own process.
std::string why_cuda_did_not_start();

}  // namespace overlab::program
