#pragma once

#include <cstdint>
#include <string>

namespace overlab::runner {

/// As the GPU's runner lists it.
struct Gpu {
  std::string name;
  std::string uuid;      ///< "GPU-...", as CUDA_VISIBLE_DEVICES takes it
  int architecture = 0;  ///< 90 for compute capability 9.0
  int copy_engines = 0;
  bool concurrent_kernels = false;
  bool exclusive = false;  ///< only one process at a time may use it
  std::uint64_t memory = 0;
  int driver_version = 0;  ///< the newest CUDA that its driver runs: 13000 is 13.0
};

void json_fields(auto& io, Gpu& gpu) {
  io.field("name", gpu.name).field("uuid", gpu.uuid).field("architecture", gpu.architecture);
  io.field("copy_engines", gpu.copy_engines).field("concurrent_kernels", gpu.concurrent_kernels);
  io.field("exclusive", gpu.exclusive).field("memory", gpu.memory);
  io.field("driver_version", gpu.driver_version);
}

/// How many GPUs CUDA shows. Throws MachineError, with the cause and the fix, if there are none.
int count_gpus();

/// {"gpus": [...]}, or {"error": "..."}. It makes no context.
std::string describe_gpus();

}  // namespace overlab::runner
