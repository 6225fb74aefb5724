#pragma once

#include <utility>

namespace overlab::exact {

/// While one lives, the thread's CUDA calls and launches are ours, and no callback looks at them.
class OwnCalls {
 public:
  OwnCalls() : outer_(std::exchange(active_, true)) {}
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { active_ = outer_; }

  static bool active() { return active_; }

 private:
  static inline thread_local bool active_ = false;
  bool outer_;
};

}  // namespace overlab::exact
