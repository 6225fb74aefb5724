#pragma once

#include <vector>

#include "model/trace/trace.h"

namespace overlab::analysis {

/// The stretches of calls that a program times itself, by asking for the time between two events.
class Timers {
 public:
  /// The two calls that record its events.
  struct Timer {
    Id start = none;
    Id stop = none;
  };

  explicit Timers(const Trace& trace);

  // These look at the calls from `first` up to `end`.
  bool starts_within(Id first, Id end) const { return longest_from(first, end).stop != none; }
  bool stops_within(Id first, Id end) const;
  /// Of those that start there, the one that stops last; or one whose calls are `none`.
  Timer longest_from(Id first, Id end) const;

 private:
  std::vector<Timer> timers_;  ///< by start
  std::vector<Id> stops_;      ///< in order
};

}  // namespace overlab::analysis
