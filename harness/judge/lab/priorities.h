#pragma once

#include "model/trace/trace.h"

namespace overlab::analysis {

/// The line that gave a kernel its priority.
inline Id priority_site(const Trace& trace, const Operation& kernel) {
  for (Id id = kernel.call; id-- > 0;) {
    const Call& call = trace.calls[id];
    if (call.stream != kernel.stream) continue;
    const std::string_view name = trace.name(call.name);
    if (name == "cudaStreamSetAttribute" || name == "cudaStreamCopyAttributes") return call.site;
    if (call.kind == CallKind::stream_create && kernel.priority == stream_priority)
      return call.site;
  }
  return kernel.site;
}

}  // namespace overlab::analysis
