// Adding a node of each type.
#include "sim/runtime/nodes.h"

using namespace overlab;
using namespace overlab::sim;

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* what) {
  const cudaGraphAddKernelNode_v10000_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), kernel_node(request.runtime, what));
  });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* what) {
  const cudaGraphAddMemcpyNode_v10000_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), copy_node(make_copy(request.runtime, what)));
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t size, cudaMemcpyKind kind) {
  const cudaGraphAddMemcpyNode1D_v11010_params params{node, graph, after, count,
                                                      to,   from,  size,  kind};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params),
             flat_copy_node(request.runtime, to, from, size, kind));
  });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t size,
                                           size_t offset, cudaMemcpyKind kind) {
  const cudaGraphAddMemcpyNodeToSymbol_v11010_params params{node, graph, after,  count, symbol,
                                                            from, size,  offset, kind};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params),
             copy_node(make_copy_to_symbol(request.runtime, symbol, from, size, offset, kind)));
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t size, size_t offset,
                                             cudaMemcpyKind kind) {
  const cudaGraphAddMemcpyNodeFromSymbol_v11010_params params{node,   graph, after,  count, to,
                                                              symbol, size,  offset, kind};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params),
             copy_node(make_copy_from_symbol(request.runtime, to, symbol, size, offset, kind)));
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* what) {
  const cudaGraphAddMemsetNode_v10000_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), fill_node(request.runtime, what));
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* what) {
  const cudaGraphAddHostNode_v10000_params params{node, graph, after, count, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), host_node(what, owner));
  });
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
  const cudaGraphAddChildGraphNode_v10000_params params{node, graph, after, count, child};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), child_node(child));
  });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  const cudaGraphAddEventRecordNode_v11010_params params{node, graph, after, count, event};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), record_node(request.runtime, event));
  });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  const cudaGraphAddEventWaitNode_v11010_params params{node, graph, after, count, event};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, place_of(request, params), wait_node(request.runtime, event));
  });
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
