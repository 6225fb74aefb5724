#pragma once

#include <unordered_map>

#include "capture/record/sample.h"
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
  std::unordered_map<std::uint64_t, Sample> seen_;  ///< by address
  int since_wait_ = 0;
};

}  // namespace overlab::record
