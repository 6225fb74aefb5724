#pragma once

#include "run/cases/arrays.h"
#include "run/cases/run.h"

namespace overlab::cases {

enum class Replayed : std::uint8_t {
  done,
  impossible,  ///< as when a kernel uses a texture
  refused,     ///< a kernel failed an assertion, or trapped
};

/// Does the attempt's operations again on random inputs, in memory that holds nothing else, and
/// leaves its arrays in `folder`, which lies inside the run's. Arrays that are much smaller than
/// the largest keep their values, since they may be sizes or weights. Throws MachineError.
Replayed replay(const Trial& trial, const Run& run, const ledger::Reader& ledger,
                const Attempt& attempt, const Arrays& arrays, const fs::path& folder);

}  // namespace overlab::cases
