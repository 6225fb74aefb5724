#pragma once

#include <deque>
#include <functional>

#include "sim/ptx/launch.h"
#include "sim/runtime/budget.h"
#include "sim/runtime/kernel_memory.h"
#include "sim/runtime/work.h"

namespace overlab::sim {

/// Runs the program's own kernels from their PTX, and tells the recorder what they did. The
/// runtime's lock guards it.
class Engine {
 public:
  /// One run of a launch.
  struct Occasion {
    int device = 0;
    Nanos start = 0;
    Id recorded = none;          ///< its row in the recorder's trace
    std::uint64_t removals = 0;  ///< the memory map's count when it was queued
    bool only_stream = false;    ///< no other work on a device can run beside it
    /// Whether the host and all other work are waiting for it. Asked only if it is stuck.
    std::function<bool()> holds_up_everything;
  };

  struct Outcome {
    Nanos duration = 0;
    cudaError_t error = cudaSuccess;  ///< a sticky one
  };

  /// The runtime has its options already.
  explicit Engine(Runtime& runtime);

  Outcome run(const Launch& launch, const Occasion& occasion);
  /// Writes out what kernels have printed. CUDA does so only when the host waits for the device.
  void flush_output();
  /// Carries out a copy or a memset, which takes a GPU `predicted`. Whatever it takes longer here
  /// is the engine's time. `recorded` is as in Occasion.
  void move_bytes(const Work& work, Id recorded, Nanos predicted) const;

  Budget budget;

 private:
  class Services;

  ptx::Launch prepare(const Launch& launch, const Occasion& occasion);
  void print(std::string_view text);

  // In engine_failures.cpp.
  cudaError_t report(const ptx::Failure& failure, const Launch& launch, const Occasion& occasion);
  cudaError_t refuse(const Unsupported& unsupported) const;
  /// The program would take at least this many more instructions.
  cudaError_t refuse_work(const Launch& launch, double instructions) const;
  void record_fault(KernelFault fault, const ptx::Failure& failure, Id operation);

  Runtime& runtime_;
  Heap heap_;
  std::deque<std::string> output_;
  std::size_t output_bytes_ = 0;
};

}  // namespace overlab::sim
