#include "sim/runtime/pools.h"

#include <algorithm>

namespace overlab::sim {

cudaMemPool_t Pools::default_of(int device) {
  cudaMemPool_t& pool = defaults_[device];
  if (pool == nullptr) pool = handles.add({.device = device, .is_default = true});
  return pool;
}

cudaMemPool_t& Pools::current_of(int device) {
  cudaMemPool_t& pool = current_[device];
  if (handles.find(pool) == nullptr) pool = default_of(device);
  return pool;
}

std::uint64_t Pools::allocate(cudaMemPool_t pool, std::uint64_t size, Id stream) {
  Block block{.size = size, .origin = Block::Origin::pool, .device = handles.at(pool).device};
  const std::uint64_t used = handles.at(pool).attributes[cudaMemPoolAttrUsedMemCurrent];
  require(size <= handles.at(pool).capacity - used, cudaErrorMemoryAllocation);
  const auto kept = kept_.find({stream, size});
  if (kept != kept_.end() && kept->second.device == block.device) {
    block.address = kept_.extract(kept).mapped().address;
  } else {
    block.address = memory_.reserve(block);
  }
  memory_.add(block);
  owners_[block.address] = pool;
  charge(pool, size);
  return block.address;
}

void Pools::discharge(const Block& block) {
  if (const auto owner = owners_.extract(block.address)) charge(owner.mapped(), -block.size);
}

void Pools::keep(const Block& block, Id stream) {
  // A block that was written keeps its pages while it rests.
  constexpr std::uint64_t most_resting_bytes = 256 << 20;
  resting_.emplace_back(stream, block);
  memory_.count_as_used(block, false);
  std::uint64_t bytes = 0;
  for (const auto& [owner, one] : resting_) bytes += one.size;
  while (resting_.size() > most_resting_ || bytes > most_resting_bytes) {
    const auto& [owner, oldest] = resting_.front();
    bytes -= oldest.size;
    memory_.count_as_used(oldest, true);
    kept_.emplace(std::pair(owner, oldest.size), oldest);
    resting_.pop_front();
  }
}

void Pools::trim() {
  for (const auto& [key, block] : kept_) memory_.unreserve(block, true);
  kept_.clear();
}

void Pools::charge(cudaMemPool_t handle, std::uint64_t bytes) {
  Pool* pool = handles.find(handle);
  if (pool == nullptr) return;  // a destroyed pool's blocks live on
  auto& figures = pool->attributes;
  const std::uint64_t used = figures[cudaMemPoolAttrUsedMemCurrent] += bytes;
  figures[cudaMemPoolAttrReservedMemCurrent] = used;
  for (const auto peak : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh}) {
    figures[peak] = std::max(figures[peak], used);
  }
}

}  // namespace overlab::sim
