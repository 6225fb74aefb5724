#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"
#include "run/runner/gpu.h"

namespace overlab::check {

using runner::Gpu;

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

/// Keeps other checks' timed rounds off these GPUs, whichever user runs them. A lock that cannot
/// be had is done without: noise can leave a solution unjudged, but never fails it.
class GpuLock {
 public:
  explicit GpuLock(std::vector<std::string> uuids);

 private:
  std::vector<Descriptor> files_;
};

}  // namespace overlab::check
