#pragma once

#include <unordered_map>
#include <vector>

#include "model/trace/ids.h"

namespace overlab::sim {

/// Tells a solution that waits by its own means, such as a loop on an atomic or a condition
/// variable, from one that the operating system has merely set aside for a while. Elapsed time
/// cannot: it would make results depend on the machine's load.
class StallDetector {
 public:
  /// CPU time without a call after which a thread is taken to be waiting.
  static constexpr Nanos long_spin = 400 * microsecond;

  struct Stall {
    Nanos spinning = 0;   ///< the most CPU time that a thread has used without making a call
    bool asleep = false;  ///< every thread has been blocked in its own code since the last look
  };

  Stall look();
  /// The threads that were getting on with the solution at the last look, and their clocks.
  const std::vector<std::pair<Id, Nanos>>& moving() const { return moving_; }
  /// Starts counting afresh.
  void reset() { samples_.clear(); }

 private:
  struct Sample {
    std::uint64_t scope_changes = 0;
    Nanos cpu_at_first = 0;
    Nanos cpu_at_last = 0;
  };

  std::unordered_map<Id, Sample> samples_;
  std::vector<std::pair<Id, Nanos>> moving_;
};

}  // namespace overlab::sim
