// A gate in CI must not pass a program of which nothing was seen.
#include <fmt/core.h>

#include <algorithm>

#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

struct MachineFault {
  std::string_view error;
  std::string_view fix;
};

constexpr MachineFault machine_faults[] = {
    {"cudaErrorNoDevice", "CUDA found no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {"cudaErrorStubLibrary", "put the driver's own libcuda.so.1 on the library path"},
    {"cudaErrorInsufficientDriver", "update the driver, or build with an older toolkit"},
    {"cudaErrorUnsupportedPtxVersion", "update the driver, or build with -arch=native"},
    {"cudaErrorNoKernelImageForDevice", "build for this GPU, with -arch=native"},
    {"cudaErrorSystemDriverMismatch", "the driver was updated: restart the machine"},
    {"cudaErrorCompatNotSupportedOnDevice", "update the driver, or build with an older toolkit"},
    {"cudaErrorDevicesUnavailable", "another process has the GPU to itself: check nvidia-smi"},
    {"cudaErrorSystemNotReady", "check that nvidia-smi works"},
    {"cudaErrorECCUncorrectable", "check that nvidia-smi works"},
    {"cudaErrorUnknown", "check that nvidia-smi works"},
};

/// One process may be kept from the GPU on purpose while another uses it, so this counts only
/// where no kernel ran.
const Call* call_that_the_machine_refused(const Trace& trace) {
  if (std::ranges::count(trace.operations, OperationKind::kernel, &Operation::kind) > 0) {
    return nullptr;
  }
  const auto refused = std::ranges::find_if(
      trace.calls, [&](const Call& call) { return !machine_fix(trace.name(call.error)).empty(); });
  return refused == trace.calls.end() ? nullptr : &*refused;
}

}  // namespace

std::string_view machine_fix(std::string_view error) {
  const auto* const found = std::ranges::find(machine_faults, error, &MachineFault::error);
  return found == std::end(machine_faults) ? "" : found->fix;
}

Unjudged find_unjudged(const Trace& trace) {
  if (!trace.problem.empty()) return {trace.problem, !trace.calls.empty()};
  if (!trace.program) return {};
  if (!trace.program->ran()) return {.cuda_ran = false};
  // The simulator always has a device, so a solution that did not use it has only itself to blame.
  if (trace.case_run && !trace.measured()) return {.cuda_ran = !trace.calls.empty()};
  if (trace.calls.empty()) {
    return {"no CUDA call was seen: the program never started CUDA, or CUDA found no GPU", false};
  }
  if (const Call* refused = call_that_the_machine_refused(trace)) {
    const std::string_view error = trace.name(refused->error);
    return {fmt::format("no kernel ran, since {} failed with {}; {}", trace.name(refused->name),
                        error, machine_fix(error)),
            false};
  }
  if (trace.operations.empty()) {
    return {"the program called CUDA, but ran no kernel, copy or memset"};
  }
  return {};
}

}  // namespace overlab::analysis
