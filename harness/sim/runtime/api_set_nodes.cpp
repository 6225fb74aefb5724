// Changing what a node does, in a graph and then in an executable graph.
#include "sim/runtime/nodes.h"

using namespace overlab;
using namespace overlab::sim;

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* what) {
  const cudaGraphKernelNodeSetParams_v10000_params params{node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, kernel_node(request.runtime, what));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* what) {
  const cudaGraphMemcpyNodeSetParams_v10000_params params{node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, copy_node(make_copy(request.runtime, what)));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t size, cudaMemcpyKind kind) {
  const cudaGraphMemcpyNodeSetParams1D_v11010_params params{node, to, from, size, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, flat_copy_node(request.runtime, to, from, size, kind));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                                 const void* from, size_t size, size_t offset,
                                                 cudaMemcpyKind kind) {
  const cudaGraphMemcpyNodeSetParamsToSymbol_v11010_params params{node, symbol, from,
                                                                  size, offset, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node,
             copy_node(make_copy_to_symbol(request.runtime, symbol, from, size, offset, kind)));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to,
                                                   const void* symbol, size_t size, size_t offset,
                                                   cudaMemcpyKind kind) {
  const cudaGraphMemcpyNodeSetParamsFromSymbol_v11010_params params{node, to,     symbol,
                                                                    size, offset, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node,
             copy_node(make_copy_from_symbol(request.runtime, to, symbol, size, offset, kind)));
  });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* what) {
  const cudaGraphMemsetNodeSetParams_v10000_params params{node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, fill_node(request.runtime, what));
  });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* what) {
  const cudaGraphHostNodeSetParams_v10000_params params{node, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params,
               [&](Request& request) { set_node(request, node, host_node(what, owner)); });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  const cudaGraphEventRecordNodeSetEvent_v11010_params params{node, event};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, record_node(request.runtime, event));
  });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  const cudaGraphEventWaitNodeSetEvent_v11010_params params{node, event};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, wait_node(request.runtime, event));
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* what) {
  const cudaGraphExecKernelNodeSetParams_v10010_params params{executable, node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, kernel_node(request.runtime, what));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* what) {
  const cudaGraphExecMemcpyNodeSetParams_v10020_params params{executable, node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, copy_node(make_copy(request.runtime, what)));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t size,
                                               cudaMemcpyKind kind) {
  const cudaGraphExecMemcpyNodeSetParams1D_v11010_params params{executable, node, to,
                                                                from,       size, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, flat_copy_node(request.runtime, to, from, size, kind));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void* symbol,
                                                     const void* from, size_t size, size_t offset,
                                                     cudaMemcpyKind kind) {
  const cudaGraphExecMemcpyNodeSetParamsToSymbol_v11010_params params{
      executable, node, symbol, from, size, offset, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node,
             copy_node(make_copy_to_symbol(request.runtime, symbol, from, size, offset, kind)));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t size,
                                                       size_t offset, cudaMemcpyKind kind) {
  const cudaGraphExecMemcpyNodeSetParamsFromSymbol_v11010_params params{
      executable, node, to, symbol, size, offset, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node,
             copy_node(make_copy_from_symbol(request.runtime, to, symbol, size, offset, kind)));
  });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* what) {
  const cudaGraphExecMemsetNodeSetParams_v10020_params params{executable, node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, fill_node(request.runtime, what));
  });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* what) {
  const cudaGraphExecHostNodeSetParams_v10020_params params{executable, node, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, host_node(what, owner));
  });
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  const cudaGraphExecEventRecordNodeSetEvent_v11010_params params{executable, node, event};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, record_node(request.runtime, event));
  });
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  const cudaGraphExecEventWaitNodeSetEvent_v11010_params params{executable, node, event};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, wait_node(request.runtime, event));
  });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  const cudaGraphExecChildGraphNodeSetParams_v11010_params params{executable, node, child};
  return serve(__func__, params,
               [&](Request& request) { set_node(request, executable, node, child_node(child)); });
}
