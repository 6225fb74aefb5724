#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include "base/error.h"
#include "base/json.h"
#include "run/runner/gpu.h"

namespace overlab::runner {
namespace {

std::string fix_for(cudaError_t error) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (error == cudaErrorInsufficientDriver && driver > 0) {
    return fmt::format(
        "the driver runs CUDA {}.{} and the toolkit is CUDA {}: update the driver, or use an older "
        "toolkit",
        driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  if (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary) {
    return "install NVIDIA's driver, or put its libcuda.so.1 on the library path";
  }
  if (error == cudaErrorSystemDriverMismatch) return "the driver was updated: restart the machine";
  if (error == cudaErrorNoDevice) return "check nvidia-smi and CUDA_VISIBLE_DEVICES";
  return "check that nvidia-smi works";
}

std::string uuid_of(const cudaDeviceProp& properties) {
  std::string text = "GPU";
  for (int index = 0; index < 16; ++index) {
    if (index == 0 || index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(properties.uuid.bytes[index]));
  }
  return text;
}

Gpu describe(int device) {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, device);
  int mode = cudaComputeModeDefault;
  cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, device);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return {.name = properties.name,
          .uuid = uuid_of(properties),
          .architecture = properties.major * 10 + properties.minor,
          .copy_engines = properties.asyncEngineCount,
          .concurrent_kernels = properties.concurrentKernels != 0,
          .exclusive = mode != cudaComputeModeDefault,
          .memory = properties.totalGlobalMem,
          .driver_version = driver};
}

}  // namespace

int count_gpus() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess && count > 0) return count;
  throw MachineError(
      fmt::format("CUDA cannot use the GPU ({}); {}", cudaGetErrorName(error), fix_for(error)));
}

std::string describe_gpus() {
  json::Writer out;
  out.begin_object();
  try {
    const int count = count_gpus();
    out.key("gpus").begin_array();
    for (int device = 0; device < count; ++device) out.value(describe(device));
    out.end_array();
  } catch (const MachineError& error) {
    out.field("error", error.what());
  }
  return out.end_object().str();
}

}  // namespace overlab::runner
