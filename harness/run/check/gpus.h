#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::check {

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

/// Whether this machine offers us a GPU, working or not. It starts nothing.
bool gpu_present();

/// The GPUs that CUDA shows us: at least one. Throws MachineError, with the cause and the fix.
std::vector<Gpu> list_gpus();

/// The same, from what was noted in `cache` since the machine started, so that nvcc need not wait
/// for CUDA to say what to compile for.
std::vector<Gpu> remembered_gpus(const fs::path& cache);
void forget_gpus(const fs::path& cache);

/// Where that note is. Processes share one only if CUDA shows them the same GPUs.
fs::path gpu_note_path(const fs::path& cache);

}  // namespace overlab::check
