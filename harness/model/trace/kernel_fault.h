#pragma once

#include <string>

#include "model/trace/ids.h"

namespace overlab {

/// Why a kernel that the simulator ran did not get to its end.
struct KernelFault {
  enum class Kind : std::uint8_t {
    out_of_bounds,
    misaligned,
    assertion,
    trap,
    stack_overflow,
    stuck,  ///< no thread can ever make progress
  };

  /// What is known of the memory that an access out of bounds was after.
  enum class Cause : std::uint8_t { other, shared_memory, freed, other_device };

  Kind kind = Kind::trap;
  Cause cause = Cause::other;
  std::string kernel;
  std::string thread;  ///< "thread 232 of block 3"
  /// What the thread does: "writes 4 bytes of global memory, just past the end of an allocation
  /// of 4000 bytes". Of an assertion, the line that CUDA prints.
  std::string what;
  Id site = none;  ///< the kernel's own line
  Id launch_site = none;
  /// The allocation that `what` speaks of: the call that made it, or else the variable that it is.
  Id allocation_site = none;
  std::string variable;
};

}  // namespace overlab
