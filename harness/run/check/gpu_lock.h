#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"

namespace overlab::check {

/// Keeps other checks' timed rounds off these GPUs, whichever user runs them. A lock that cannot
/// be had is done without: noise can leave a solution unjudged, but never fails it.
class GpuLock {
 public:
  explicit GpuLock(std::vector<std::string> uuids);

 private:
  std::vector<Descriptor> files_;
};

}  // namespace overlab::check
