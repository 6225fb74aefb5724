#pragma once

#include <string>

namespace overlab::runner {

/// How many GPUs CUDA shows. Throws MachineError, with the cause and the fix, if there are none.
int count_gpus();

/// {"gpus": [...]}, or {"error": "..."}. It makes no context.
std::string describe_gpus();

}  // namespace overlab::runner
