#pragma once

#include <set>
#include <vector>

#include "judge/scope.h"
#include "model/device.h"

namespace overlab::analysis {

/// How long each node of a scope takes.
struct CostModel {
  /// With a plan: the model device's durations, and a fixed cost for each call. Else the trace's
  /// own durations and host pauses, with the time spent waiting taken out.
  static CostModel of(const Scope& scope);

  model::DeviceModel device;
  std::vector<Nanos> duration;  ///< by node; a pageable copy's as if it were pinned
  std::vector<Nanos> slowed;    ///< by node; as it is
  /// Threads that only do host work. They take it as it lands, so their order is not the program's.
  std::set<Id> workers;
};

}  // namespace overlab::analysis
