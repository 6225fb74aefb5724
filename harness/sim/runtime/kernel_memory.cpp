#include "sim/runtime/kernel_memory.h"

#include <algorithm>
#include <cstdlib>

namespace overlab::sim {
namespace {

constexpr std::uint64_t heap_alignment = 16;
/// An address further than this from an allocation has nothing to do with it.
constexpr std::uint64_t farthest_overrun = std::uint64_t{1} << 34;

/// With a gap behind it, so that an overrun does not land in the next one.
std::uint64_t room_for(std::uint64_t size) { return (size / heap_alignment + 2) * heap_alignment; }

std::uint64_t distance(const ptx::Allocation& allocation, std::uint64_t address) {
  if (address < allocation.address) return allocation.address - address;
  return address - std::min(address, allocation.address + allocation.size - 1);
}

}  // namespace

Heap::~Heap() {
  for (const auto& [address, allocation] : allocations_) std::free(allocation.bytes);
}

std::uint64_t Heap::allocate(std::uint64_t size, std::uint64_t capacity) {
  size = std::max<std::uint64_t>(size, 1);
  if (size > capacity || used_ + size > capacity) return 0;
  auto* const bytes = static_cast<std::byte*>(std::calloc(room_for(size), 1));
  if (bytes == nullptr) return 0;
  used_ += size;
  const auto address = reinterpret_cast<std::uintptr_t>(bytes);
  allocations_.add({address, size, bytes});
  return address;
}

bool Heap::release(std::uint64_t address) {
  const ptx::Allocation* const allocation = allocations_.find(address);
  if (allocation == nullptr || allocation->address != address) return false;
  used_ -= allocation->size;
  std::free(allocation->bytes);
  allocations_.remove(address);
  return true;
}

const Block* KernelMemory::block_at(std::uint64_t address) const {
  const Block* block = memory_.find(address);
  if (block == nullptr) block = memory_.removed_since(removals_, address);
  return block != nullptr && memory_.reachable(*block, device_) ? block : nullptr;
}

std::optional<ptx::Allocation> KernelMemory::allocation_near(std::uint64_t address) const {
  if (const Block* block = block_at(address)) return allocation_of(*block);

  std::optional<ptx::Allocation> nearest;
  const auto consider = [&](const ptx::Allocation& allocation) {
    const std::uint64_t best = nearest ? distance(*nearest, address) : farthest_overrun;
    if (distance(allocation, address) < best) nearest = allocation;
  };
  for (const Block* block : memory_.around(address, removals_)) {
    if (memory_.reachable(*block, device_)) consider(allocation_of(*block));
  }
  const auto& heap = heap_.allocations();
  for (const ptx::Allocation* allocation : {heap.last_before(address), heap.first_from(address)}) {
    if (allocation != nullptr) consider(*allocation);
  }
  return nearest;
}

ptx::Allocation KernelMemory::allocation_of(const Block& block) const {
  return {block.address, block.size, memory_.bytes_at(block.address),
          !memory_.is_read_only(block.address)};
}

}  // namespace overlab::sim
