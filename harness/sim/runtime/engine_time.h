#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace overlab::sim {

/// How long this machine has spent on kernels and copies that a GPU would have run in no time. A
/// time limit leaves it out. It may lie in memory that another process reads.
class EngineTime {
 public:
  using Clock = std::chrono::steady_clock;

  void begin() { running_since_ = Clock::now(); }

  /// `on_a_gpu` is the part of the stretch that the program would have waited there too.
  void end(Clock::duration on_a_gpu = {}) {
    finished_ = std::max(finished_.load(), total() - on_a_gpu);
    running_since_ = Clock::time_point();
  }

  Clock::duration total() const {
    const Clock::time_point since = running_since_;
    return finished_.load() +
           (since == Clock::time_point() ? Clock::duration() : Clock::now() - since);
  }

 private:
  std::atomic<Clock::duration> finished_{};
  std::atomic<Clock::time_point> running_since_{};
};

}  // namespace overlab::sim
