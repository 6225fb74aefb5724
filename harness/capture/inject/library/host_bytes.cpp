#include "capture/inject/library/host_bytes.h"

#include <memory>

#include "capture/callbacks/driver.h"
#include "capture/ledger/ledger.h"
#include "model/footprint.h"

namespace overlab::inject {
namespace {

ledger::Writer* gpu_ledger = nullptr;
thread_local record::Handle submitting_on = nullptr;

struct HostSide {
  Id operation = none;
  Access bytes;
};
using HostSides = std::vector<HostSide>;

void keep(const HostSides& sides) {
  for (const auto& [operation, bytes] : sides) {
    gpu_ledger->add_memory(operation, bytes.writes() ? ledger::Part::written : ledger::Part::read,
                           bytes);
  }
}

/// None where the memory no longer holds them once all of the call's work is done, as after a graph
/// that uses a buffer twice.
HostSides host_sides_of(const Trace& trace, const Call& call) {
  HostSides sides;
  for (Id id = call.first_operation; id < call.first_operation + call.operation_count; ++id) {
    const Operation& operation = trace.operations[id];
    if (operation.kind == OperationKind::host_function) return {};
    if (!is_transfer(operation.kind) || operation.accesses.size() != 2) continue;
    const Access& bytes = operation.accesses[operation.kind == OperationKind::upload ? 0 : 1];
    const auto is_overwritten = [&](const HostSide& earlier) {
      return bytes.writes() && model::meet(earlier.bytes, bytes, bytes.extent());
    };
    if (std::ranges::any_of(sides, is_overwritten)) return {};
    if (bytes.memory != Memory::managed) sides.push_back({id, bytes});
  }
  return sides;
}

void keep_after(record::Recorder& recorder, Id row) {
  const record::Handle stream = std::exchange(submitting_on, nullptr);
  const Call call = recorder.lock()->calls[row];
  if (stream == nullptr || call.outcome != Outcome::ok) return;
  auto sides = std::make_unique<HostSides>(host_sides_of(*recorder.lock(), call));
  if (sides->empty()) return;
  // Pageable memory has been read or written by now, and the program may change it at once.
  const bool is_done = call.kind == CallKind::blocking_copy ||
                       (call.kind == CallKind::submit && sides->size() == 1 &&
                        sides->front().bytes.memory == Memory::pageable);
  if (is_done) return keep(*sides);
  void (*const in_stream_order)(void*) = [](void* owned) {
    keep(*std::unique_ptr<HostSides>(static_cast<HostSides*>(owned)));
  };
  record::driver::call("cuLaunchHostFunc", stream, in_stream_order,
                       static_cast<void*>(sides.release()));
}

}  // namespace

void keep_host_bytes(record::Recorder::Options& options, record::Recorder& (*recorder)()) {
  gpu_ledger = ledger::Writer::open();
  if (gpu_ledger == nullptr) return;
  options.before_submit = [](const record::Submission& next) { submitting_on = next.handle; };
  options.after_call = [recorder](Id row) { keep_after(recorder(), row); };
}

}  // namespace overlab::inject
