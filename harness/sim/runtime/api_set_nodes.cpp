// Changing what a node does, in a graph and then in an executable graph.
#include "sim/runtime/nodes.h"

using namespace overlab;
using namespace overlab::sim;

/// `make` turns the call's last arguments into what the node does.
template <typename Params>
cudaError_t serve_set(const char* name, auto make, cudaGraphNode_t node, auto... what) {
  return serve(name, Params{node, what...},
               [&](Request& request) { set_node(request, node, make(request.runtime, what...)); });
}

template <typename Params>
cudaError_t serve_update(const char* name, auto make, cudaGraphExec_t executable,
                         cudaGraphNode_t node, auto... what) {
  return serve(name, Params{executable, node, what...}, [&](Request& request) {
    set_node(request, executable, node, make(request.runtime, what...));
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* what) {
  return serve_set<cudaGraphKernelNodeSetParams_v10000_params>(__func__, kernel_node, node, what);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* what) {
  return serve_set<cudaGraphMemcpyNodeSetParams_v10000_params>(__func__, copy_node, node, what);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t size, cudaMemcpyKind kind) {
  return serve_set<cudaGraphMemcpyNodeSetParams1D_v11010_params>(__func__, flat_copy_node, node, to,
                                                                 from, size, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                                 const void* from, size_t size, size_t offset,
                                                 cudaMemcpyKind kind) {
  return serve_set<cudaGraphMemcpyNodeSetParamsToSymbol_v11010_params>(
      __func__, to_symbol_node, node, symbol, from, size, offset, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to,
                                                   const void* symbol, size_t size, size_t offset,
                                                   cudaMemcpyKind kind) {
  return serve_set<cudaGraphMemcpyNodeSetParamsFromSymbol_v11010_params>(
      __func__, from_symbol_node, node, to, symbol, size, offset, kind);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* what) {
  return serve_set<cudaGraphMemsetNodeSetParams_v10000_params>(__func__, fill_node, node, what);
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* what) {
  return serve_set<cudaGraphHostNodeSetParams_v10000_params>(__func__, host_node_maker(), node,
                                                             what);
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return serve_set<cudaGraphEventRecordNodeSetEvent_v11010_params>(__func__, record_node, node,
                                                                   event);
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return serve_set<cudaGraphEventWaitNodeSetEvent_v11010_params>(__func__, wait_node, node, event);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* what) {
  return serve_update<cudaGraphExecKernelNodeSetParams_v10010_params>(__func__, kernel_node,
                                                                      executable, node, what);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* what) {
  return serve_update<cudaGraphExecMemcpyNodeSetParams_v10020_params>(__func__, copy_node,
                                                                      executable, node, what);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t size,
                                               cudaMemcpyKind kind) {
  return serve_update<cudaGraphExecMemcpyNodeSetParams1D_v11010_params>(
      __func__, flat_copy_node, executable, node, to, from, size, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void* symbol,
                                                     const void* from, size_t size, size_t offset,
                                                     cudaMemcpyKind kind) {
  return serve_update<cudaGraphExecMemcpyNodeSetParamsToSymbol_v11010_params>(
      __func__, to_symbol_node, executable, node, symbol, from, size, offset, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t size,
                                                       size_t offset, cudaMemcpyKind kind) {
  return serve_update<cudaGraphExecMemcpyNodeSetParamsFromSymbol_v11010_params>(
      __func__, from_symbol_node, executable, node, to, symbol, size, offset, kind);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* what) {
  return serve_update<cudaGraphExecMemsetNodeSetParams_v10020_params>(__func__, fill_node,
                                                                      executable, node, what);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* what) {
  return serve_update<cudaGraphExecHostNodeSetParams_v10020_params>(__func__, host_node_maker(),
                                                                    executable, node, what);
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return serve_update<cudaGraphExecEventRecordNodeSetEvent_v11010_params>(__func__, record_node,
                                                                          executable, node, event);
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return serve_update<cudaGraphExecEventWaitNodeSetEvent_v11010_params>(__func__, wait_node,
                                                                        executable, node, event);
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return serve_update<cudaGraphExecChildGraphNodeSetParams_v11010_params>(__func__, child_node,
                                                                          executable, node, child);
}
