#pragma once

#include <cuda_runtime_api.h>

#include <variant>

#include "sim/runtime/registry.h"
#include "sim/runtime/simulator.h"

namespace overlab::sim {

class MemoryMap;

// `given` is what the program asked for. The other pointers are ones that the host can use.

struct Copy {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t to_pitch = 0;
  std::size_t from_pitch = 0;
  cudaMemcpy3DParms given{};
  std::shared_ptr<std::byte[]> staged;
  std::size_t slices = 1;
  std::size_t to_slice_pitch = 0;
  std::size_t from_slice_pitch = 0;
  bool has_array = false;  ///< the recorder cannot know its addresses

  void run() const;
  /// Reads the source now, so that the program may change it.
  void stage();
};

struct Fill {
  std::byte* to = nullptr;
  cudaMemsetParams given{};
  std::size_t slices = 1;
  std::size_t slice_pitch = 0;

  void run() const;
};

/// It changes no byte. The recorder's Residency knows where the pages are.
struct Prefetch {};

/// A copy of a kernel's arguments.
class Arguments {
 public:
  using Values = std::vector<std::vector<std::uint64_t>>;

  explicit Arguments(Values values);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  /// As cudaLaunchKernel takes them.
  void** pointers() { return pointers_.data(); }

 private:
  Values values_;
  std::vector<void*> pointers_;
};

/// A kernel that has no lab's definition, and is run from its PTX.
struct OwnKernel {
  Binary* binary = nullptr;
  const ptx::Kernel* code = nullptr;
  std::string name;

  std::size_t static_shared_bytes() const {
    return code != nullptr ? code->static_shared_bytes : 0;
  }
};

/// It has either a `kernel`, which `run` runs, or an `own` one for the Engine.
struct Launch {
  std::shared_ptr<const Kernel> kernel;
  OwnKernel own;
  const void* stub = nullptr;
  dim3 grid;
  dim3 block;
  unsigned shared_bytes = 0;
  const MemoryMap* memory = nullptr;
  Arguments::Values arguments;  ///< as the program gave them
  bool cooperative = false;

  void run() const;
};

struct HostFunction {
  cudaHostFn_t function = nullptr;
  cudaStreamCallback_t callback = nullptr;  ///< the older form, which also hears of errors
  cudaStream_t stream = nullptr;
  void* data = nullptr;
  CpuScope::Owner owner = CpuScope::Owner::harness;

  void run(cudaError_t status) const;
  const void* identity() const;
};

/// An operation, and how to carry it out.
struct Work {
  Operation operation;
  std::variant<Copy, Fill, Launch, HostFunction, Prefetch> effect;
  bool faults = false;  ///< whatever it touches

  bool is_prefetch() const { return std::holds_alternative<Prefetch>(effect); }
  /// Null unless it launches one of the program's own kernels.
  const Launch* own_launch() const {
    const Launch* const launch = std::get_if<Launch>(&effect);
    return launch != nullptr && !launch->kernel ? launch : nullptr;
  }
};

}  // namespace overlab::sim
