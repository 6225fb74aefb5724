#pragma once

#include "model/trace/trace.h"

namespace overlab::model {

/// The defaults are the model device, on which every lab is graded.
struct DeviceModel {
  int copy_engines = 2;        ///< 1: the directions take turns; 0: copies take turns with kernels
  int narrow_slots = 16;       ///< small kernels that can run at once; 0: they take turns
  double bytes_per_ns = 50;    ///< the bus, with pinned memory
  double pageable_factor = 6;  ///< how much longer a copy of pageable memory takes
  Nanos delay = 0;             ///< how much longer every operation on the device takes
  int least_priority = 0;
  int greatest_priority = -5;
};

/// The model device with the engines of a real one.
DeviceModel model_of(const Device& device);

/// What an operation occupies while it runs.
enum class Engine : std::uint8_t { none, upload, download, compute, narrow, host_functions, host };

/// `amount` is Operation::amount.
Engine engine_of(OperationKind kind, std::uint64_t amount, bool narrow, const DeviceModel& device);

Nanos nominal_duration(const Operation& operation, const DeviceModel& device);
Nanos nominal_duration(const PlanStep& step, const DeviceModel& device);

/// The host time that a call takes, not counting any wait or host work.
Nanos nominal_cost(const Call& call);

}  // namespace overlab::model
