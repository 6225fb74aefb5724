#pragma once

#include "model/trace/trace.h"

namespace overlab::samples {

enum class Mistake {
  nothing,
  sync_each_chunk,  ///< line 7
  missing_edge,     ///< the download on line 6 is not ordered after the kernel on line 5
  one_buffer,       ///< every chunk goes through the same device memory, in no order
  null_stream_kernel,
};

struct PipelineShape {
  std::size_t chunks = 8;
  Mistake mistake = Mistake::nothing;
  /// A stream for each stage, joined by events, rather than one of eight for each chunk.
  bool stages = false;
};

/// A made-up trace of pipeline.cu, which uploads, transforms and downloads each chunk. A copy
/// takes 80 us, a kernel 120 us and a call 5 us.
Trace pipeline(const PipelineShape& shape = {});

/// The same calls as the one timed round of a check of `lab`.
Trace pipeline_as_lab(const std::string& lab, const PipelineShape& shape = {});

}  // namespace overlab::samples
