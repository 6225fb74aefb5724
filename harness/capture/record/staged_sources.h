#pragma once

#include <deque>
#include <functional>

#include "capture/record/sample.h"
#include "model/trace/operation.h"

namespace overlab::record {

/// Notices a host function writing pageable memory that an upload behind it has taken already.
/// Such memory cannot be protected, so it is sampled. A change is the function's only if the
/// upload's thread was inside CUDA all the while.
class StagedSources {
 public:
  void observe(const Call& call, const std::vector<Operation>& operations, std::uint64_t thread);
  /// A host function begins, or a thread enters CUDA: what has changed so far is not that one's.
  void look_again();
  /// A host function ends. Returns what it wrote.
  std::vector<Access> function_ended(const std::function<bool(std::uint64_t thread)>& is_in_cuda);

 private:
  struct Source {
    Access bytes;
    std::uint64_t thread = 0;
    std::optional<Sample> seen;
  };

  std::int64_t functions_ = 0;  ///< queued, and not yet ended
  std::deque<Source> sources_;
};

}  // namespace overlab::record
