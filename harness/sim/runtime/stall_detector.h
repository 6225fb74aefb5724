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

  enum class State : std::uint8_t {
    moving,
    polling,   ///< its last query found work running
    napping,   ///< it has begun two sleeps in a row since the first look
    spinning,  ///< it has run for long without a call, to work or to wait
    blocked,
  };

  struct Seen {
    Id thread = none;
    Nanos clock = 0;
    State state = State::moving;

    /// Whether its clock stands still.
    bool stalled() const { return state == State::spinning || state == State::blocked; }
  };

  Stall look();
  /// The threads that were inside the solution at the last look.
  const std::vector<Seen>& threads() const { return threads_; }
  /// Starts counting afresh.
  void reset() { samples_.clear(); }

 private:
  struct Sample {
    std::uint64_t scope_changes = 0;
    Nanos cpu_at_first = 0;
    Nanos cpu_at_last = 0;
    std::uint64_t fewest_naps = 0;
  };

  std::unordered_map<Id, Sample> samples_;
  std::vector<Seen> threads_;
};

}  // namespace overlab::sim
