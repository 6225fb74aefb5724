#pragma once

#include "sim/runtime/runtime.h"

namespace overlab::sim {

// Streams and graph nodes take the same work. Each function checks its arguments as CUDA does, and
// returns null when there is nothing to do.

/// One side of a copy.
struct Place {
  const void* pointer = nullptr;
  std::size_t pitch = 0;
};

std::shared_ptr<Work> make_copy(const MemoryMap& memory, Place to, Place from, std::size_t width,
                                std::size_t rows, cudaMemcpyKind kind);
std::shared_ptr<Work> make_copy_to_symbol(Runtime& runtime, const void* symbol, const void* from,
                                          std::size_t size, std::size_t offset,
                                          cudaMemcpyKind kind);
std::shared_ptr<Work> make_copy_from_symbol(Runtime& runtime, void* to, const void* symbol,
                                            std::size_t size, std::size_t offset,
                                            cudaMemcpyKind kind);
std::shared_ptr<Work> make_fill(const MemoryMap& memory, const cudaMemsetParams& fill);

// These two are in boxes.cpp.
std::shared_ptr<Work> make_copy(Runtime& runtime, const cudaMemcpy3DParms* copy);
std::shared_ptr<Work> make_fill(const MemoryMap& memory, const cudaPitchedPtr& box, int value,
                                const cudaExtent& extent);

/// Refuses an address that is no kernel's.
Symbol symbol_of_kernel(const void* stub);
std::shared_ptr<Work> make_launch(Runtime& runtime, const cudaKernelNodeParams& launch);
std::shared_ptr<Work> make_host_function(const HostFunction& function);

}  // namespace overlab::sim
