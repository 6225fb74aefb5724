#pragma once

#include <optional>
#include <unordered_map>

#include "model/trace/operation.h"

namespace overlab::record {

/// Tells a job that is run again from a staging buffer that is refilled. Both upload from one
/// address after a wait, and only the bytes differ.
class Sources {
 public:
  /// Gives a call that makes one upload its SourceState. Sampling takes a system call, so only the
  /// first few uploads after each wait get one.
  void observe(Call& call, const std::vector<Operation>& operations);

 private:
  /// Digests of a source's first, middle and last bytes.
  struct Sample {
    std::uint64_t size = 0;
    std::size_t first = 0, middle = 0, last = 0;

    bool operator==(const Sample&) const = default;
  };

  static std::optional<Sample> sample(const Access& source);

  std::unordered_map<std::uint64_t, Sample> seen_;  ///< by address
  int since_wait_ = 0;
};

}  // namespace overlab::record
