#pragma once

#include "base/files.h"
#include "model/trace/trace.h"

namespace overlab {

/// Reads one of our traces, an Nsight Systems export or report, or a PyTorch profile, plain or
/// gzipped. The kind is known by the content. Throws InputError, naming what is wrong with it.
Trace import_trace(const fs::path& path);

}  // namespace overlab
