#pragma once

#include "model/format/input.h"
#include "model/trace/trace.h"

namespace overlab {

/// `decode_trace` for a caller that has opened the file already, to see what it is.
void decode_trace(Input& input, Trace& trace);

}  // namespace overlab
