#pragma once

#include "sim/ptx/host.h"
#include "sim/runtime/memory_map.h"

namespace overlab::sim {

/// What kernels get from their own `malloc`. The host cannot name it, so it is no part of a trace.
class Heap {
 public:
  Heap() = default;
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// 0 when more than `capacity` would be in use.
  std::uint64_t allocate(std::uint64_t size, std::uint64_t capacity);
  bool release(std::uint64_t address);

  const model::AllocationTable<ptx::Allocation>& allocations() const { return allocations_; }

 private:
  model::AllocationTable<ptx::Allocation> allocations_;
  std::uint64_t used_ = 0;
};

/// The memory that one launch may touch. A kernel runs long after its launch, so this includes
/// blocks that the program has freed since.
class KernelMemory {
 public:
  /// `removals` is the memory map's count at the launch.
  KernelMemory(const MemoryMap& memory, const Heap& heap, int device, std::uint64_t removals)
      : memory_(memory), heap_(heap), device_(device), removals_(removals) {}

  /// Null for the heap, and for what the kernel may not touch.
  const Block* block_at(std::uint64_t address) const;
  /// As ptx::Host::allocation_near.
  std::optional<ptx::Allocation> allocation_near(std::uint64_t address) const;

 private:
  ptx::Allocation allocation_of(const Block& block) const;

  const MemoryMap& memory_;
  const Heap& heap_;
  int device_;
  std::uint64_t removals_;
};

}  // namespace overlab::sim
