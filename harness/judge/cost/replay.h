#pragma once

#include <set>
#include <vector>

#include "judge/analysis.h"
#include "judge/cost/suspects.h"
#include "model/device.h"

namespace overlab::analysis {

/// How long each node of a window takes, and what a span is measured over.
struct Pace {
  /// The model device's durations and a fixed cost for each call. `counted` is by node.
  static Pace nominal(const Window& window, std::vector<bool> counted);
  /// The trace's own durations and host pauses, with the time spent waiting taken out.
  static Pace measured(const Window& window);

  model::DeviceModel device;
  std::vector<Nanos> duration;  ///< by node; a pageable copy's as if it were pinned
  std::vector<Nanos> slowed;    ///< by node; as it is
  std::vector<bool> counted;
  /// Threads that only do host work. They take it as it lands, so their order is not the program's.
  std::set<Id> workers;
};

/// The edges that are always in.
enum class Baseline {
  flows,         ///< data must be made before it is read
  needs,         ///< and bytes must be free before they are reused
  device_order,  ///< and streams, events and graphs order work as written
};

/// Schedules a window's operations under a baseline and some suspects' edges.
class Replay {
 public:
  Replay(const Window& window, const Suspects& suspects, const Pace& pace)
      : window_(window), suspects_(suspects), pace_(pace) {}

  /// From the start of the first counted operation to the end of the last.
  Nanos span(Baseline baseline, const std::vector<Id>& switched_on = {},
             std::vector<IdealBar>* bars = nullptr) const;

  /// With every suspect: the program as it was written.
  Nanos whole_span() const;

 private:
  const Window& window_;
  const Suspects& suspects_;
  const Pace& pace_;
};

}  // namespace overlab::analysis
