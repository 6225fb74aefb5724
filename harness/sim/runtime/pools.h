#pragma once

#include <deque>
#include <map>

#include "sim/runtime/handles.h"
#include "sim/runtime/memory_map.h"

namespace overlab::sim {

struct Pool {
  int device = 0;
  bool is_default = false;
  std::uint64_t capacity = ~std::uint64_t{0};
  std::map<cudaMemPoolAttr, std::uint64_t> attributes = {
      {cudaMemPoolReuseFollowEventDependencies, 1},
      {cudaMemPoolReuseAllowOpportunistic, 1},
      {cudaMemPoolReuseAllowInternalDependencies, 1}};
};

/// Stream-ordered allocation. A freed block is handed out again on its own stream, and on others
/// only when the host knows the device to be idle, so reuse never makes a race.
class Pools {
 public:
  /// The last `most_resting` blocks to be freed are not handed out, so that a pointer to one of
  /// them is not taken for a pointer to a new buffer.
  Pools(MemoryMap& memory, std::size_t most_resting)
      : memory_(memory), most_resting_(most_resting) {}

  cudaMemPool_t default_of(int device);
  cudaMemPool_t& current_of(int device);

  std::uint64_t allocate(cudaMemPool_t pool, std::uint64_t size, Id stream);
  /// The block is no longer in use from its pool.
  void discharge(const Block& block);
  /// Keeps a removed block for the stream's later allocations.
  void keep(const Block& block, Id stream);
  /// Gives back all that was kept. No work may be queued.
  void trim();

  Handles<cudaMemPool_t, Pool, cudaErrorInvalidValue> handles;

 private:
  void charge(cudaMemPool_t pool, std::uint64_t bytes);

  MemoryMap& memory_;
  std::size_t most_resting_;
  std::deque<std::pair<Id, Block>> resting_;  ///< with their streams, the oldest first
  std::map<int, cudaMemPool_t> defaults_;
  std::map<int, cudaMemPool_t> current_;
  std::map<std::uint64_t, cudaMemPool_t> owners_;
  std::multimap<std::pair<Id, std::uint64_t>, Block> kept_;  ///< by stream and size
};

}  // namespace overlab::sim
