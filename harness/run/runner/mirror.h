#pragma once

#include <vector>

#include "capture/record/work.h"
#include "run/runner/ranges.h"

namespace overlab::runner {

/// The harness's own memory, laid out like the memory that a round touched. Its CUDA calls must be
/// hidden.
class Mirror {
 public:
  /// Throws MachineError when memory runs out.
  explicit Mirror(std::vector<Range> ranges);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  /// What stands in for an address inside one of the ranges.
  void* at(std::uint64_t address) const;

 private:
  std::vector<Range> ranges_;
  std::vector<void*> copies_;
};

}  // namespace overlab::runner
