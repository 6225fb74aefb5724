#pragma once

#include "sim/runtime/make_work.h"
#include "sim/runtime/request.h"

// What a node does, made from a call's arguments, and the three things that a call does with it.
namespace overlab::sim {

NodeContent kernel_node(Runtime& runtime, const cudaKernelNodeParams* what);
NodeContent copy_node(std::shared_ptr<Work> copy);
NodeContent flat_copy_node(Runtime& runtime, void* to, const void* from, std::size_t size,
                           cudaMemcpyKind kind);
NodeContent fill_node(Runtime& runtime, const cudaMemsetParams* what);
NodeContent host_node(const cudaHostNodeParams* what, CpuScope::Owner owner);
NodeContent child_node(cudaGraph_t child);
NodeContent record_node(Runtime& runtime, cudaEvent_t event);
NodeContent wait_node(Runtime& runtime, cudaEvent_t event);
/// Writes the allocation's address into `what`.
NodeContent allocation_node(Runtime& runtime, cudaGraph_t graph, cudaMemAllocNodeParams* what);

/// Where a new node goes.
struct NewPlace {
  cudaGraphNode_t* handle;
  cudaGraph_t graph;
  std::vector<Edge> after;
};

/// Refuses a node that is named twice.
std::vector<Edge> dependencies(Runtime& runtime, cudaGraph_t graph, const cudaGraphNode_t* nodes,
                               const cudaGraphEdgeData* data, std::size_t count);

/// Every cudaGraphAdd...Node call begins with these arguments.
template <typename Params>
NewPlace place_of(Request& request, const Params& params, const cudaGraphEdgeData* data = nullptr) {
  return {&out(params.pGraphNode), params.graph,
          dependencies(request.runtime, params.graph, params.pDependencies, data,
                       params.numDependencies)};
}

void add_node(Request& request, NewPlace place, NodeContent content);
void set_node(Request& request, cudaGraphNode_t node, NodeContent content);
void set_node(Request& request, cudaGraphExec_t executable, cudaGraphNode_t node,
              NodeContent content);

}  // namespace overlab::sim
