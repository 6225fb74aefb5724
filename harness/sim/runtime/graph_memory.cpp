#include "sim/runtime/graph_memory.h"

#include <algorithm>
#include <utility>

#include "capture/record/work.h"

namespace overlab::sim {
namespace {

bool is_freed_in(const GraphAllocation& allocation, cudaGraph_t graph) {
  return std::ranges::find(allocation.freed_in, graph) != allocation.freed_in.end();
}

}  // namespace

NodeContent GraphMemory::allocation_node(cudaGraph_t graph, const cudaMemAllocNodeParams& params) {
  Block block{.size = params.bytesize,
              .origin = Block::Origin::graph,
              .device = params.poolProps.location.id};
  block.address = memory_.reserve(block);
  memory_.add(block);
  const auto made =
      std::make_shared<GraphAllocation>(GraphAllocation{params, graph, {}, block.device});
  made->params.dptr = reinterpret_cast<void*>(block.address);
  return {.type = cudaGraphNodeTypeMemAlloc, .allocation = allocations_[block.address] = made};
}

NodeContent GraphMemory::free_node(cudaGraph_t graph, const void* address) {
  const auto found = allocations_.find(record::address_of(address));
  require(found != allocations_.end());
  GraphAllocation& allocation = *found->second;
  // Either its owner frees it, or other graphs do.
  require(!is_freed_in(allocation, graph) && !is_freed_in(allocation, allocation.owner));
  require(graph != allocation.owner || allocation.freed_in.empty());
  allocation.freed_in.push_back(graph);
  return {.type = cudaGraphNodeTypeMemFree, .allocation = found->second};
}

void GraphMemory::launch(Graphs& graphs, const Executable& executable) {
  if (!graphs.at(executable.graph).has_memory_nodes) return;
  std::vector<GraphAllocation*> made;
  std::vector<GraphAllocation*> freed;
  graphs.visit(executable.graph, [&](cudaGraphNode_t, const Node& node) {
    GraphAllocation* allocation = node.content.allocation.get();
    if (node.content.type == cudaGraphNodeTypeMemAlloc) {
      require(!allocation->live || (executable.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch));
      made.push_back(allocation);
    } else if (node.content.type == cudaGraphNodeTypeMemFree) {
      require(allocation->live || std::ranges::find(made, allocation) != made.end());
      freed.push_back(allocation);
    }
  });
  for (GraphAllocation* allocation : made) {
    allocation->live = true;
    if (std::exchange(allocation->cached, true)) continue;
    for (const auto attribute : {cudaGraphMemAttrUsedMemHigh, cudaGraphMemAttrReservedMemHigh}) {
      std::uint64_t& most = peak(allocation->device, attribute);
      most = std::max(most, used_on(allocation->device));
    }
  }
  for (GraphAllocation* allocation : freed) allocation->live = false;
}

void GraphMemory::release(const Block& block) {
  require(std::exchange(allocations_.at(block.address)->live, false));
}

void GraphMemory::trim() {
  std::erase_if(allocations_, [&](const auto& entry) {
    const auto& [address, allocation] = entry;
    if (allocation->live || allocation.use_count() > 1) return false;
    memory_.unreserve(*memory_.find(address), true);
    memory_.remove(address);
    return true;
  });
}

void GraphMemory::reset(int device) {
  std::erase_if(allocations_, [&](const auto& entry) { return entry.second->device == device; });
  std::erase_if(peaks_, [&](const auto& entry) { return entry.first.first == device; });
}

bool GraphMemory::is_absent(std::uint64_t address) const {
  if (allocations_.empty()) return false;
  const Block* block = memory_.find(address);
  return block != nullptr && block->origin == Block::Origin::graph &&
         !allocations_.at(block->address)->live;
}

std::uint64_t GraphMemory::used_on(int device) const {
  std::uint64_t used = 0;
  for (const auto& [address, allocation] : allocations_) {
    if (allocation->cached && allocation->device == device) used += allocation->params.bytesize;
  }
  return used;
}

void GraphMemory::empty_cache(int device) {
  for (const auto& [address, allocation] : allocations_) {
    if (allocation->device == device) allocation->cached = allocation->live;
  }
}

}  // namespace overlab::sim
