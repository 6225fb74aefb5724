#pragma once

#include <cuda_runtime_api.h>

#include <variant>

#include "sim/simulator.h"

namespace overlab::sim {

// Every pointer here is one that the host can use.

struct Copy {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t to_pitch = 0;
  std::size_t from_pitch = 0;
  std::shared_ptr<std::byte[]> staged;

  void run() const;
  /// Reads the source now, so that the program may change it.
  void stage();
};

struct Fill {
  std::byte* to = nullptr;
  std::uint32_t value = 0;
  std::size_t element_size = 1;
  std::size_t width = 0;  ///< in elements
  std::size_t rows = 1;
  std::size_t pitch = 0;

  void run() const;
};

struct Launch {
  std::shared_ptr<const Kernel> kernel;
  dim3 grid;
  dim3 block;
  std::vector<std::vector<std::uint64_t>> arguments;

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
  std::variant<Copy, Fill, Launch, HostFunction> effect;
  bool faults = false;  ///< whatever it touches
};

}  // namespace overlab::sim
