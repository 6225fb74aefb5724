// The calls that take a node of any type.
#include <algorithm>

#include "sim/runtime/nodes.h"

#if CUDART_VERSION >= 12030

using namespace overlab;
using namespace overlab::sim;

namespace {

bool is_memory_node(const cudaGraphNodeParams& what) {
  return what.type == cudaGraphNodeTypeMemAlloc || what.type == cudaGraphNodeTypeMemFree;
}

NodeContent memory_node(Runtime& runtime, cudaGraph_t graph, cudaGraphNodeParams& what) {
  if (what.type == cudaGraphNodeTypeMemFree) {
    return runtime.graph_memory.free_node(graph, what.free.dptr);
  }
  auto& given = what.alloc;
  cudaMemAllocNodeParams params{given.poolProps, given.accessDescs, given.accessDescCount,
                                given.bytesize};
  NodeContent content = allocation_node(runtime, graph, &params);
  given.dptr = params.dptr;
  return content;
}

NodeContent other_node(Runtime& runtime, const cudaGraphNodeParams& what, CpuScope::Owner owner) {
  require(what.reserved2 == 0 &&
          std::ranges::count(what.reserved0, 0) == std::ssize(what.reserved0));
  switch (what.type) {
    case cudaGraphNodeTypeKernel: {
      const auto& given = what.kernel;
      const cudaKernelNodeParams launch{given.func,           given.gridDim,      given.blockDim,
                                        given.sharedMemBytes, given.kernelParams, given.extra};
      return kernel_node(runtime, &launch);
    }
    case cudaGraphNodeTypeMemcpy:
      require(what.memcpy.flags == 0);
      return copy_node(runtime, &what.memcpy.copyParams);
    case cudaGraphNodeTypeMemset: {
      const auto& given = what.memset;
      const cudaMemsetParams fill{given.dst,         given.pitch, given.value,
                                  given.elementSize, given.width, given.height};
      return fill_node(runtime, &fill);
    }
    case cudaGraphNodeTypeHost: {
      const cudaHostNodeParams function{what.host.fn, what.host.userData};
      return host_node(&function, owner);
    }
    case cudaGraphNodeTypeGraph: {
      NodeContent content = child_node(runtime, what.graph.graph);
#if CUDART_VERSION >= 12090
      content.moves_child = what.graph.ownership == cudaGraphChildGraphOwnershipMove;
#endif
      return content;
    }
    case cudaGraphNodeTypeEmpty:
      return {};
    case cudaGraphNodeTypeEventRecord:
      return record_node(runtime, what.eventRecord.event);
    case cudaGraphNodeTypeWaitEvent:
      return wait_node(runtime, what.eventWait.event);
    default:
      // Conditional and semaphore nodes need handles that no simulated call gives.
      throw Refusal{is_memory_node(what) ? cudaErrorNotSupported : cudaErrorInvalidValue};
  }
}

}  // namespace

cudaError_t NEWEST(cudaGraphAddNode,
                   _v2)(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                        const cudaGraphEdgeData* data, size_t count, cudaGraphNodeParams* what) {
  const struct {
    cudaGraphNode_t* pGraphNode;
    cudaGraph_t graph;
    const cudaGraphNode_t* pDependencies;
    const cudaGraphEdgeData* data;
    size_t numDependencies;
    cudaGraphNodeParams* what;
  } params{node, graph, after, data, count, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params, [&](Request& request) {
    NewPlace place = place_of(request, params, data);
    add_node(request, std::move(place),
             is_memory_node(out(what)) ? memory_node(request.runtime, graph, *what)
                                       : other_node(request.runtime, *what, owner));
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* what) {
  const cudaGraphNodeSetParams_v12020_params params{node, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, other_node(request.runtime, out(what), owner));
  });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* what) {
  const cudaGraphExecNodeSetParams_v12020_params params{executable, node, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, other_node(request.runtime, out(what), owner));
  });
}

#endif
