#include <algorithm>
#include <span>

#include "sim/make_work.h"
#include "sim/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void require_nodes(Runtime& runtime, cudaGraph_t graph, const cudaGraphNode_t* nodes,
                   std::size_t count) {
  runtime.graphs.at(graph);
  require(nodes != nullptr || count == 0);
  for (cudaGraphNode_t node : std::span(nodes, count)) require(runtime.nodes.at(node) == graph);
}

/// Every cudaGraphAdd...Node call begins with the same four arguments.
template <typename Params>
void add_node(Request& request, const Params& params, std::shared_ptr<Work> work) {
  Runtime& runtime = request.runtime;
  require_nodes(runtime, params.graph, params.pDependencies, params.numDependencies);
  require(params.pGraphNode != nullptr);
  *params.pGraphNode = runtime.nodes_of(params.graph).emplace_back(runtime.nodes.add(params.graph));
  request.attach(std::move(work));
}

void set_node(Request& request, cudaGraphNode_t node, std::shared_ptr<Work> work) {
  request.runtime.nodes.at(node);
  request.attach(std::move(work));
}

void set_node(Request& request, cudaGraphExec_t executable, cudaGraphNode_t node,
              std::shared_ptr<Work> work) {
  request.runtime.executables.at(executable);
  set_node(request, node, std::move(work));
}

std::shared_ptr<Work> host_node(const cudaHostNodeParams* node, CpuScope::Owner owner) {
  return make_host_function({.function = out(node).fn, .data = node->userData, .owner = owner});
}

std::shared_ptr<Work> flat_copy(Request& request, void* to, const void* from, std::size_t size,
                                cudaMemcpyKind kind) {
  return make_copy(request.runtime.memory, {to}, {from}, size, 1, kind);
}

}  // namespace

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve(__func__, cudaGraphGetNodes_v10000_params{graph, nodes, count},
               [&](Request& request) {
                 const std::vector<cudaGraphNode_t>& all = request.runtime.nodes_of(graph);
                 if (nodes == nullptr) {
                   out(count) = all.size();
                   return;
                 }
                 std::fill_n(nodes, out(count), nullptr);
                 *count = std::min(*count, all.size());
                 std::copy_n(all.begin(), *count, nodes);
               });
}

// CUDA 13 gave the call edge data. The suffix tells the recorder which form it sees.
#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                     size_t count) {
  const char* const name = "cudaGraphAddDependencies_v12030";
  const cudaGraphAddDependencies_v12030_params params{graph, from, to, data, count};
#else
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  const char* const name = "cudaGraphAddDependencies_v10000";
  const cudaGraphAddDependencies_v10000_params params{graph, from, to, count};
#endif
  return serve(name, params, [&](Request& request) {
    require_nodes(request.runtime, graph, from, count);
    require_nodes(request.runtime, graph, to, count);
    for (std::size_t i = 0; i < count; ++i) require(from[i] != to[i]);
  });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* what) {
  const cudaGraphAddKernelNode_v10000_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, params, make_launch(request.runtime, out(what)));
  });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* what) {
  const cudaGraphAddMemcpyNode_v10000_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, params, make_copy(request.runtime.memory, what));
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t size, cudaMemcpyKind kind) {
  const cudaGraphAddMemcpyNode1D_v11010_params params{node, graph, after, count,
                                                      to,   from,  size,  kind};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, params, flat_copy(request, to, from, size, kind));
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* what) {
  const cudaGraphAddMemsetNode_v10000_params params{node, graph, after, count, what};
  return serve(__func__, params, [&](Request& request) {
    add_node(request, params, make_fill(request.runtime.memory, out(what)));
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* what) {
  const cudaGraphAddHostNode_v10000_params params{node, graph, after, count, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params,
               [&](Request& request) { add_node(request, params, host_node(what, owner)); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  const cudaGraphAddEmptyNode_v10000_params params{node, graph, after, count};
  return serve(__func__, params, [&](Request& request) { add_node(request, params, nullptr); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  const cudaGraphAddChildGraphNode_v10000_params params{node, graph, after, count, child};
  return serve(__func__, params, [&](Request& request) {
    request.runtime.graphs.at(child);
    add_node(request, params, nullptr);
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* what) {
  const cudaGraphKernelNodeSetParams_v10000_params params{node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, make_launch(request.runtime, out(what)));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* what) {
  const cudaGraphMemcpyNodeSetParams_v10000_params params{node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, make_copy(request.runtime.memory, what));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t size, cudaMemcpyKind kind) {
  const cudaGraphMemcpyNodeSetParams1D_v11010_params params{node, to, from, size, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, flat_copy(request, to, from, size, kind));
  });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* what) {
  const cudaGraphMemsetNodeSetParams_v10000_params params{node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, node, make_fill(request.runtime.memory, out(what)));
  });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* what) {
  const cudaGraphHostNodeSetParams_v10000_params params{node, what};
  const CpuScope::Owner owner = this_thread().owner;
  return serve(__func__, params,
               [&](Request& request) { set_node(request, node, host_node(what, owner)); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* what) {
  const cudaGraphExecKernelNodeSetParams_v10010_params params{executable, node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, make_launch(request.runtime, out(what)));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* what) {
  const cudaGraphExecMemcpyNodeSetParams_v10020_params params{executable, node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, make_copy(request.runtime.memory, what));
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t size,
                                               cudaMemcpyKind kind) {
  const cudaGraphExecMemcpyNodeSetParams1D_v11010_params params{executable, node, to,
                                                                from,       size, kind};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, flat_copy(request, to, from, size, kind));
  });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* what) {
  const cudaGraphExecMemsetNodeSetParams_v10020_params params{executable, node, what};
  return serve(__func__, params, [&](Request& request) {
    set_node(request, executable, node, make_fill(request.runtime.memory, out(what)));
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
