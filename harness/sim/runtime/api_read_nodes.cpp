// Reading what a node does.
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

const NodeContent& content_of(Request& request, cudaGraphNode_t node, cudaGraphNodeType type) {
  return request.runtime.graphs.at(node, type).content;
}

}  // namespace

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return serve_on_host(__func__, [&](Request& request) {
    out(type) = request.runtime.graphs.at(node).content.type;
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* what) {
  return serve_on_host(__func__, [&](Request& request) {
    Node& node = request.runtime.graphs.at(handle, cudaGraphNodeTypeKernel);
    const auto& launch = std::get<Launch>(node.content.work->effect);
    // Programs change these in place before they set them, which must not reach earlier launches.
    auto& shown = node.content.shown_arguments;
    if (!shown) shown = std::make_shared<Arguments>(launch.arguments);
    out(what) = {const_cast<void*>(launch.stub), launch.grid, launch.block, launch.shared_bytes,
                 shown->pointers()};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* what) {
  return serve_on_host(__func__, [&](Request& request) {
    const Work& work = *content_of(request, node, cudaGraphNodeTypeMemcpy).work;
    out(what) = std::get<Copy>(work.effect).given;
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* what) {
  return serve_on_host(__func__, [&](Request& request) {
    const Work& work = *content_of(request, node, cudaGraphNodeTypeMemset).work;
    out(what) = std::get<Fill>(work.effect).given;
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* what) {
  return serve_on_host(__func__, [&](Request& request) {
    const Work& work = *content_of(request, node, cudaGraphNodeTypeHost).work;
    const auto& function = std::get<HostFunction>(work.effect);
    out(what) = {function.function, function.data};
  });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  const cudaGraphChildGraphNodeGetGraph_v10000_params params{node, graph};
  return serve(__func__, params, [&](Request& request) {
    out(graph) = content_of(request, node, cudaGraphNodeTypeGraph).child;
    request.announce_nodes(*graph);
  });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return serve_on_host(__func__, [&](Request& request) {
    out(event) = content_of(request, node, cudaGraphNodeTypeEventRecord).event;
  });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return serve_on_host(__func__, [&](Request& request) {
    out(event) = content_of(request, node, cudaGraphNodeTypeWaitEvent).event;
  });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* what) {
  return serve_on_host(__func__, [&](Request& request) {
    out(what) = content_of(request, node, cudaGraphNodeTypeMemAlloc).allocation->params;
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return serve_on_host(__func__, [&](Request& request) {
    out(static_cast<void**>(pointer)) =
        content_of(request, node, cudaGraphNodeTypeMemFree).allocation->params.dptr;
  });
}
