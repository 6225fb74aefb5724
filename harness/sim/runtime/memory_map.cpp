#include "sim/runtime/memory_map.h"

#include <driver_types.h>

#include <span>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/refusal.h"

namespace overlab::sim {
namespace {

int account_of(const Block& block) { return block.memory == Memory::device ? block.device : -1; }

}  // namespace

std::uint64_t MemoryMap::reserve(const Block& block) {
  std::uint64_t& used = used_[account_of(block)];
  require(used <= limits::memory_bytes && block.size <= limits::memory_bytes - used,
          cudaErrorMemoryAllocation);
  const bool on_device = block.memory == Memory::device;
  const std::uint64_t address = (on_device ? device_bytes_ : host_bytes_).allocate(block.size);
  require(address != 0, cudaErrorMemoryAllocation);
  used += block.size;
  return on_device ? address - device_bytes_.base() + device_view_.base() : address;
}

void MemoryMap::unreserve(const Block& block, bool idle) {
  if (!block.is_allocated()) return;
  used_[account_of(block)] -= block.size;
  if (block.memory == Memory::device) {
    device_bytes_.release(reinterpret_cast<std::uintptr_t>(bytes_at(block.address)), block.size,
                          false);
  } else {
    host_bytes_.release(block.address, block.size, idle);
  }
}

void MemoryMap::count_as_used(const Block& block, bool used) {
  if (block.is_allocated()) used_[account_of(block)] += used ? block.size : -block.size;
}

void MemoryMap::remove(std::uint64_t address) {
  removed_.push_back(*find(address));
  blocks_.remove(address);
}

const Block* MemoryMap::removed_since(std::uint64_t removals, std::uint64_t address) const {
  for (const Block& block : std::span(removed_).subspan(removals - forgotten_)) {
    if (address - block.address < block.size) return &block;
  }
  return nullptr;
}

std::vector<const Block*> MemoryMap::around(std::uint64_t address, std::uint64_t removals) const {
  std::vector<const Block*> blocks{blocks_.last_before(address), blocks_.first_from(address)};
  std::erase(blocks, nullptr);
  for (const Block& block : std::span(removed_).subspan(removals - forgotten_)) {
    blocks.push_back(&block);
  }
  return blocks;
}

void MemoryMap::forget_removed() {
  forgotten_ += removed_.size();
  removed_.clear();
}

const Block& MemoryMap::allocated_at(std::uint64_t address) const {
  const Block* block = find(address);
  require(block != nullptr && block->address == address && block->is_allocated());
  return *block;
}

bool MemoryMap::is_read_only(std::uint64_t address) const {
  const Block* block = find(address);
  return block != nullptr && block->origin == Block::Origin::registered &&
         (block->flags & cudaHostRegisterReadOnly) != 0;
}

bool MemoryMap::overlaps(std::uint64_t address, std::uint64_t size) const {
  const Block* next = blocks_.first_from(address);
  return find(address) != nullptr || (next != nullptr && next->address - address < size);
}

std::vector<Block> MemoryMap::blocks_of(int device) const {
  std::vector<Block> blocks;
  for (const auto& [address, block] : blocks_) {
    if (block.device == device) blocks.push_back(block);
  }
  return blocks;
}

std::uint64_t MemoryMap::used_on(int device) const {
  const auto found = used_.find(device);
  return found == used_.end() ? 0 : found->second;
}

std::byte* MemoryMap::bytes_at(std::uint64_t address) const {
  if (device_view_.holds(address)) address += device_bytes_.base() - device_view_.base();
  return reinterpret_cast<std::byte*>(address);
}

bool MemoryMap::reachable(const Access& access, int device) const {
  const Block* block = find(access.extent());
  if (block == nullptr) return false;
  if (access.writes() && is_read_only(access.address)) return false;
  return reachable(*block, device);
}

bool MemoryMap::reachable(const Block& block, int device) const {
  if (block.memory != Memory::device || block.device == device) return true;
  // Peer access does not extend to the memory of pools and graphs.
  const bool shared =
      block.origin == Block::Origin::allocated || block.origin == Block::Origin::variable;
  return shared && peers.contains({device, block.device});
}

}  // namespace overlab::sim
