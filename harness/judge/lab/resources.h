#pragma once

#include <vector>

#include "judge/order/buffers.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// What a program made and released over all its phases.
struct Resources {
  struct Peak {
    std::uint64_t bytes = 0;
    Id site = none;  ///< of the largest allocation
  };

  std::vector<Id> leaked;  ///< the calls that made what was never released
  Peak pinned;
};

Resources count_resources(const Inquiry& inquiry);

/// The call that allocated memory on another device which this kernel touches, or null.
const Call* remote_allocation(const Trace& trace, const Operation& kernel);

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
