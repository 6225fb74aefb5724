#include "model/device.h"

#include <algorithm>

#include "model/host_waits.h"

namespace overlab::model {
namespace {

/// Up to here a copy's time is all latency, so it does not hold an engine against other copies.
constexpr std::uint64_t small_copy_bytes = 4096;
constexpr Nanos latency = 1 * microsecond;
/// Device memory against the bus.
constexpr double device_memory_factor = 20;
/// For a kernel or host function that declares nothing and was not timed.
constexpr Nanos undeclared = 5 * microsecond;

Nanos duration_of(OperationKind kind, std::uint64_t amount, Nanos nominal, double bytes_per_ns) {
  const double on_bus = std::min(static_cast<double>(amount) / bytes_per_ns, 1e12);
  switch (kind) {
    case OperationKind::upload:
    case OperationKind::download:
    case OperationKind::host_copy:
      return latency + static_cast<Nanos>(on_bus);
    case OperationKind::device_copy:
    case OperationKind::memset:
      return latency + static_cast<Nanos>(on_bus / device_memory_factor);
    case OperationKind::host_work:
      return nominal;
    case OperationKind::kernel:
    case OperationKind::host_function:
      break;
  }
  return nominal > 0 ? nominal : undeclared;
}

}  // namespace

DeviceModel model_of(const Device& device) {
  DeviceModel model;
  model.copy_engines = std::clamp(device.copy_engines, 0, 2);
  if (!device.concurrent_kernels) model.narrow_slots = 0;
  return model;
}

Engine engine_of(OperationKind kind, std::uint64_t amount, bool narrow, const DeviceModel& device) {
  switch (kind) {
    case OperationKind::kernel:
      return narrow && device.narrow_slots > 0 ? Engine::narrow : Engine::compute;
    case OperationKind::upload:
    case OperationKind::download:
      if (amount <= small_copy_bytes) return Engine::none;
      if (device.copy_engines == 0) return Engine::compute;
      return kind == OperationKind::download && device.copy_engines > 1 ? Engine::download
                                                                        : Engine::upload;
    case OperationKind::host_function:
      return Engine::host_functions;
    case OperationKind::host_work:
      return Engine::host;
    case OperationKind::device_copy:
    case OperationKind::host_copy:
    case OperationKind::memset:
      break;
  }
  return Engine::none;
}

Nanos nominal_duration(const Operation& operation, const DeviceModel& device) {
  const bool staged = is_transfer(operation.kind) && operation.host_memory == Memory::pageable;
  const double bytes_per_ns = device.bytes_per_ns / (staged ? device.pageable_factor : 1);
  const Nanos delay = on_host(operation.kind) ? 0 : device.delay;
  return delay + duration_of(operation.kind, operation.amount, operation.nominal, bytes_per_ns);
}

Nanos nominal_duration(const PlanStep& step, const DeviceModel& device) {
  return duration_of(step.kind, step.amount, step.nominal, device.bytes_per_ns);
}

Nanos nominal_cost(const Call& call) {
  switch (call.kind) {
    case CallKind::submit:
    case CallKind::blocking_copy:
      return 3 * microsecond;
    case CallKind::graph_launch:
      return 5 * microsecond;
    case CallKind::stream_create:
    case CallKind::stream_destroy:
    case CallKind::allocate_async:
    case CallKind::release_async:
      return 2 * microsecond;
    case CallKind::host_work:
      return 0;
    case CallKind::sleep:
      return time_slept(call);
    case CallKind::other:
      return call.captured ? microsecond : 0;
    default:
      return microsecond / 2;
  }
}

}  // namespace overlab::model
