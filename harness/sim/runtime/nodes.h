#pragma once

#include "sim/runtime/make_work.h"
#include "sim/runtime/request.h"

// What a node does, made from a call's arguments, and the three things that a call does with it.
namespace overlab::sim {

NodeContent kernel_node(Runtime& runtime, const cudaKernelNodeParams* what);
NodeContent copy_node(Runtime& runtime, const cudaMemcpy3DParms* what);
NodeContent to_symbol_node(Runtime& runtime, const void* symbol, const void* from, std::size_t size,
                           std::size_t offset, cudaMemcpyKind kind);
NodeContent from_symbol_node(Runtime& runtime, void* to, const void* symbol, std::size_t size,
                             std::size_t offset, cudaMemcpyKind kind);
NodeContent flat_copy_node(Runtime& runtime, void* to, const void* from, std::size_t size,
                           cudaMemcpyKind kind);
NodeContent fill_node(Runtime& runtime, const cudaMemsetParams* what);
NodeContent host_node(const cudaHostNodeParams* what, CpuScope::Owner owner);
/// For `host_node` with the calling code as its owner, which is known only before a call is served.
inline auto host_node_maker() {
  return [owner = this_thread().owner](Runtime&, auto what) { return host_node(what, owner); };
}
NodeContent child_node(Runtime& runtime, cudaGraph_t child);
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

/// Gives the executable graph's own graph, or one inside it, what the nodes of `newer` do. It
/// changes nothing unless the result is a success.
cudaGraphExecUpdateResultInfo update_graph(Runtime& runtime, const Executable& executable,
                                           cudaGraph_t graph, cudaGraph_t newer);

/// Changes what the executable graph made of this node of its source, or refuses.
void update_node(Runtime& runtime, cudaGraphExec_t executable, cudaGraphNode_t node,
                 NodeContent content);

}  // namespace overlab::sim
