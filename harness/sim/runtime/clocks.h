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

}  // namespace overlab::sim
