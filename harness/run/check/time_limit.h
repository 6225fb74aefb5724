#pragma once

#include <chrono>

namespace overlab::check {

/// A solution's time limit. It is on the wall clock, so that sleeps and waits count, and it
/// stretches by as much as other programs crowd the machine.
class TimeLimit {
 public:
  using Duration = std::chrono::steady_clock::duration;

  explicit TimeLimit(Duration nominal) : nominal_(nominal) {}

  /// The time spent by which the machine is to be looked at again. The first look is half way, so
  /// that a lull at the end cannot hide the crowd before it.
  Duration next_look() const { return looks_ == 0 ? nominal_ / 2 : allowed(); }
  /// `share` is the part of a core that was to be had.
  void add_look(double share);

  bool passed(Duration spent) const { return looks_ > 1 && spent >= allowed(); }
  /// The machine is so crowded that even the longest stretch is less than the limit's worth.
  bool overloaded() const;

 private:
  Duration allowed() const;

  Duration nominal_;
  int looks_ = 0;
  double share_sum_ = 0;
};

/// The part of a core that a busy thread gets just now, found by being one for a moment. Unlike
/// the kernel's statistics, that is there in every container, and reflects CPU quotas too.
double free_share_of_a_core();

}  // namespace overlab::check
