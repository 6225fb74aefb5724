#include <cstdlib>

#include "capture/cupti/tracer.h"
#include "sim/runtime/device/device.h"

namespace overlab::test {
namespace {

record::Tracer& tracer() {
  static auto* const one = new record::Tracer(
      {.describe = [](const record::Launch& launch) { return describe_mix(launch.arguments); }});
  return *one;
}

}  // namespace

bool open_device() {
  setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

record::Recorder& recorder() { return tracer().recorder(); }

void drain() {
  const record::Recorder::Hidden hidden;
  cudaDeviceSynchronize();
  tracer().flush();
}

}  // namespace overlab::test
