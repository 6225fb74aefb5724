#pragma once

#include "sim/runtime/graphs.h"
#include "sim/runtime/memory_map.h"

namespace overlab::sim {

/// What an allocation node owns. Its address is fixed, and each launch allocates it anew.
struct GraphAllocation {
  cudaMemAllocNodeParams params{};
  cudaGraph_t owner = nullptr;
  std::vector<cudaGraph_t> freed_in;  ///< the graphs that have a node to free it
  int device = 0;
  bool live = false;    ///< a launch has allocated it, and nothing has freed it
  bool cached = false;  ///< it counts as used, from a launch until the program trims it
};

/// The memory that graphs allocate and free.
class GraphMemory {
 public:
  explicit GraphMemory(MemoryMap& memory) : memory_(memory) {}

  /// What an allocation node or a free node of this graph does.
  NodeContent allocation_node(cudaGraph_t graph, const cudaMemAllocNodeParams& params);
  NodeContent free_node(cudaGraph_t graph, const void* address);

  /// Allocates and frees what a launch does, or refuses the launch.
  void launch(Graphs& graphs, const Executable& executable);
  /// A call outside any graph frees the block.
  void release(const Block& block);
  /// Gives back what no graph or program can use again. No work may be queued.
  void trim();
  void reset(int device);

  /// Whether the byte is a graph's, and is not allocated now.
  bool is_absent(std::uint64_t address) const;

  /// The bytes that count as used, and the most that ever have.
  std::uint64_t used_on(int device) const;
  std::uint64_t& peak(int device, cudaGraphMemAttributeType attribute) {
    return peaks_[{device, attribute}];
  }
  void empty_cache(int device);

 private:
  MemoryMap& memory_;
  std::map<std::uint64_t, std::shared_ptr<GraphAllocation>> allocations_;
  std::map<std::pair<int, cudaGraphMemAttributeType>, std::uint64_t> peaks_;
};

}  // namespace overlab::sim
