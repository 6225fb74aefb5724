#include "run/program/missing_gpu.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

namespace overlab::program {
namespace {

// Values of CUresult.
constexpr int success = 0;
constexpr int not_found = 500;
constexpr int no_device = 100;
constexpr int invalid_device = 101;

template <typename... Arguments>
int call(void* driver, const char* name, Arguments... arguments) {
  void* function = dlsym(driver, name);
  if (function == nullptr) return not_found;
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

std::string describe_refusal(void* driver, int error) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (error != no_device && error != invalid_device) {
    const char* name = nullptr;
    call(driver, "cuGetErrorName", error, &name);
    return fmt::format("CUDA found no GPU: the driver does not start ({}); check nvidia-smi",
                       name != nullptr ? name : std::to_string(error));
  }
  if (visible == nullptr) return "CUDA found no GPU: the driver sees none; check nvidia-smi";
  return fmt::format("CUDA found no GPU: CUDA_VISIBLE_DEVICES is '{}', which leaves it none",
                     visible);
}

}  // namespace

std::string why_cuda_did_not_start() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (driver == nullptr) {
    return "CUDA found no GPU: this machine has no NVIDIA driver (libcuda.so.1); trace the program "
           "on one that has a GPU";
  }
  const int started = call(driver, "cuInit", 0U);
  if (started != success) return describe_refusal(driver, started);

  int version = 0;
  call(driver, "cuDriverGetVersion", &version);
  return fmt::format(
      "no CUDA call was seen, though this machine has a GPU; check that the program gets as far as "
      "CUDA, keeps its environment, hides no GPU, and needs no newer CUDA than the driver's {}.{}",
      version / 1000, version % 1000 / 10);
}

}  // namespace overlab::program
