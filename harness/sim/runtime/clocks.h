#pragma once

#include <cstdint>

namespace overlab::sim {

/// What the program's own code gets from the host's clocks, and from waits with a time limit.
enum class HostClocks : std::uint8_t {
  real,
  predicted,  ///< the thread's virtual time
  hurried,    ///< time races ahead, so that a wait with a limit gives up
  patient,    ///< a short limit is stretched, so that a wait with one is seen to wait
};

/// Call it while no thread is in the program's own code.
void set_host_clocks(HostClocks clocks);
HostClocks host_clocks();

/// While the clocks are hurried, a loop must be seen to poll millions of times before it can be
/// taken never to give up. So most of its queries are answered "not ready" at once, and not
/// recorded. Call this first in a query of this stream or event.
bool skips_query(const void* handle);

}  // namespace overlab::sim
