#pragma once

#include <optional>

#include "model/trace/access.h"

namespace overlab::record {

/// Digests of the first, middle and last bytes of some host memory.
struct Sample {
  std::uint64_t size = 0;
  std::size_t first = 0, middle = 0, last = 0;

  bool operator==(const Sample&) const = default;
};

/// Nothing if its pages are protected, or gone.
std::optional<Sample> sample_of(const Access& source);

}  // namespace overlab::record
