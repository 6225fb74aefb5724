#include "sim/program/witness.h"

#include <cuda_runtime_api.h>

#include "capture/inject/hold.h"

namespace overlab::sim {
namespace {

std::optional<inject::Hold>& asked_hold() {
  static std::optional<inject::Hold> hold = inject::Hold::from_environment();
  return hold;
}

constexpr char hold_stub = 0;

}  // namespace

void add_hold_kernel(Simulator& simulator) {
  if (!asked_hold()) return;
  const auto describe = [](void**, dim3, dim3) {
    return Operation{.narrow = true, .nominal = asked_hold()->delay};
  };
  simulator.add_kernel(&hold_stub, {.describe = describe});
}

void hold_if_due(record::Recorder& recorder, const record::Submission& next) {
  if (!asked_hold() || !asked_hold()->is_due(*recorder.lock())) return;
  cudaLaunchKernel(&hold_stub, dim3(1), dim3(1), nullptr, 0,
                   static_cast<cudaStream_t>(const_cast<void*>(next.handle)));
}

}  // namespace overlab::sim
