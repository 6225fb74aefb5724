// Adding a node of each type.
#include "sim/runtime/nodes.h"

using namespace overlab;
using namespace overlab::sim;

/// `make` turns the call's last arguments into what the node does.
template <typename Params>
cudaError_t serve_add(const char* name, auto make, cudaGraphNode_t* node, cudaGraph_t graph,
                      const cudaGraphNode_t* after, size_t count, auto... what) {
  const Params params{node, graph, after, count, what...};
  return serve(name, params, [&](Request& request) {
    add_node(request, place_of(request, params), make(request.runtime, what...));
  });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* what) {
  return serve_add<cudaGraphAddKernelNode_v10000_params>(__func__, kernel_node, node, graph, after,
                                                         count, what);
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* what) {
  return serve_add<cudaGraphAddMemcpyNode_v10000_params>(__func__, copy_node, node, graph, after,
                                                         count, what);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t size, cudaMemcpyKind kind) {
  return serve_add<cudaGraphAddMemcpyNode1D_v11010_params>(__func__, flat_copy_node, node, graph,
                                                           after, count, to, from, size, kind);
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t size,
                                           size_t offset, cudaMemcpyKind kind) {
  return serve_add<cudaGraphAddMemcpyNodeToSymbol_v11010_params>(
      __func__, to_symbol_node, node, graph, after, count, symbol, from, size, offset, kind);
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
  return serve_add<cudaGraphAddMemcpyNodeFromSymbol_v11010_params>(
      __func__, from_symbol_node, node, graph, after, count, to, symbol, size, offset, kind);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* what) {
  return serve_add<cudaGraphAddMemsetNode_v10000_params>(__func__, fill_node, node, graph, after,
                                                         count, what);
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* what) {
  return serve_add<cudaGraphAddHostNode_v10000_params>(__func__, host_node_maker(), node, graph,
                                                       after, count, what);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  const cudaGraphAddEmptyNode_v10000_params params{node, graph, after, count};
  return serve(__func__, params,
               [&](Request& request) { add_node(request, place_of(request, params), {}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return serve_add<cudaGraphAddChildGraphNode_v10000_params>(__func__, child_node, node, graph,
                                                             after, count, child);
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return serve_add<cudaGraphAddEventRecordNode_v11010_params>(__func__, record_node, node, graph,
                                                              after, count, event);
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return serve_add<cudaGraphAddEventWaitNode_v11010_params>(__func__, wait_node, node, graph, after,
                                                            count, event);
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* what) {
  const cudaGraphAddMemAllocNode_v11040_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    NewPlace place = place_of(request, params);
    add_node(request, std::move(place), allocation_node(request.runtime, graph, what));
  });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  const cudaGraphAddMemFreeNode_v11040_params params{node, graph, after, count, pointer};
  return serve(__func__, params, [&](Request& request) {
    NewPlace place = place_of(request, params);
    add_node(request, std::move(place), request.runtime.graph_memory.free_node(graph, pointer));
  });
}
