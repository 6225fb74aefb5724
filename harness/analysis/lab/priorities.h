#pragma once

#include "trace/trace.h"

namespace overlab::analysis {

/// The line that gave a kernel its priority.
inline Id priority_site(const Trace& trace, const Operation& kernel) {
  for (Id id = kernel.call; id-- > 0;) {
    const Call& call = trace.calls[id];
    if (call.kind == CallKind::stream_create && call.stream == kernel.stream) return call.site;
  }
  return kernel.site;
}

}  // namespace overlab::analysis
