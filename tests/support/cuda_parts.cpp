#include "support/cuda_parts.h"

#include "base/layout.h"

namespace overlab::test {

fs::path cuda_parts() { return layout::lib_dir() / OVERLAB_CUDA_PARTS; }

}  // namespace overlab::test
