// Executable graphs.
#include <algorithm>

#include "capture/record/recorder.h"
#include "sim/runtime/nodes.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

constexpr unsigned long long on_device = cudaGraphInstantiateFlagDeviceLaunch;
constexpr unsigned long long auto_free = cudaGraphInstantiateFlagAutoFreeOnLaunch;
constexpr unsigned long long upload = cudaGraphInstantiateFlagUpload;
constexpr unsigned long long instantiation_flags =
    on_device | auto_free | upload | cudaGraphInstantiateFlagUseNodePriority;

/// Whether a node runs on the device alone.
bool is_device_work(cudaGraphNodeType type) {
  return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy ||
         type == cudaGraphNodeTypeMemset;
}

void check_nodes(Graphs& graphs, cudaGraph_t graph, cudaGraphInstantiateParams& options) {
  const auto refuse = [&](cudaGraphInstantiateResult result, cudaGraphNode_t node) {
    options.result_out = result;
    options.errNode_out = node;
    throw Refusal{cudaErrorInvalidValue};
  };
  std::vector<cudaGraphNode_t> acyclic = graphs.in_order(graph);
  std::ranges::sort(acyclic);
  for (cudaGraphNode_t node : graphs.at(graph).nodes) {
    if (!std::ranges::binary_search(acyclic, node)) {
      refuse(cudaGraphInstantiateInvalidStructure, node);
    }
    const NodeContent& content = graphs.at(node).content;
    if (content.child != nullptr) {
      check_nodes(graphs, content.child, options);
    } else if ((options.flags & on_device) != 0 && !is_device_work(content.type)) {
      refuse(cudaGraphInstantiateNodeOperationNotSupported, node);
    }
  }
}

void instantiate(Request& request, cudaGraphExec_t* executable, cudaGraph_t handle,
                 cudaGraphInstantiateParams& options) {
  Runtime& runtime = request.runtime;
  options.errNode_out = nullptr;
  options.result_out = cudaGraphInstantiateError;
  const Graph& graph = runtime.graphs.at(handle);
  require(executable != nullptr && (options.flags & ~instantiation_flags) == 0);
  if ((options.flags & on_device) != 0) {
    require((options.flags & auto_free) == 0 && !graph.nodes.empty());
  }
  runtime.captures.check_unsafe_call();
  require(!graph.embedded, cudaErrorNotSupported);
  require(!graph.has_memory_nodes || graph.instances == 0, cudaErrorNotSupported);
  check_nodes(runtime.graphs, handle, options);
  *executable = runtime.graphs.instantiate(handle, runtime.next_id++, options.flags & ~upload);
  options.result_out = cudaGraphInstantiateSuccess;
  request.perform({.kind = CallKind::graph_instantiate});
}

/// These forms have no stream to upload on.
void instantiate(Request& request, cudaGraphExec_t* executable, cudaGraph_t graph,
                 unsigned long long flags) {
  require((flags & upload) == 0);
  cudaGraphInstantiateParams options{.flags = flags};
  instantiate(request, executable, graph, options);
}

Node& switchable(Request& request, cudaGraphExec_t executable, cudaGraphNode_t handle) {
  Node& node = request.runtime.graphs.counterpart(executable, handle);
  require(is_device_work(node.content.type));
  return node;
}

}  // namespace

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return serve(__func__, cudaGraphInstantiate_v12000_params{executable, graph, flags},
               [&](Request& request) { instantiate(request, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return serve(__func__, cudaGraphInstantiateWithFlags_v11040_params{executable, graph, flags},
               [&](Request& request) { instantiate(request, executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* options) {
  return serve(__func__, cudaGraphInstantiateWithParams_v12000_params{executable, graph, options},
               [&](Request& request) { instantiate(request, executable, graph, out(options)); });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return serve(__func__,
               [&](Request& request) { out(flags) = request.runtime.graphs.at(executable).flags; });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  const cudaGraphExecUpdate_v10020_params params{handle, graph, info};
  return serve(__func__, params, [&](Request& request) {
    Executable& executable = request.runtime.graphs.at(handle);
    const auto result = update_graph(request.runtime, executable, executable.graph, graph);
    if (info != nullptr) *info = result;
    require(result.result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    request.runtime.graphs.set_source(executable, graph);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  const cudaGraphNodeSetEnabled_v11060_params params{executable, node, enabled};
  return serve(__func__, params, [&](Request& request) {
    switchable(request, executable, node).enabled = enabled != 0;
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return serve(__func__, [&](Request& request) {
    out(enabled) = switchable(request, executable, node).enabled;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  const cudaGraphExecDestroy_v10000_params params{executable};
  const auto body = [&](Request& request) {
    request.runtime.captures.check_unsafe_call();
    request.runtime.graphs.destroy(executable);
  };
  return serve_on_host(__func__, body, &params);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return serve(__func__, [&](Request& request) {
    request.runtime.graphs.at(executable);
    request.runtime.captures.check_uncapturable(request.runtime.stream(stream));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t on) {
  return serve(__func__, cudaGraphLaunch_v10000_params{handle, on}, [&](Request& request) {
    Runtime& runtime = request.runtime;
    const Executable& executable = runtime.graphs.at(handle);
    const StreamState& stream = runtime.stream(on);
    runtime.captures.check_uncapturable(stream);
    if (record::Recorder::Hidden::active()) {
      throw Unsupported{"a graph launch that is not recorded"};
    }
    runtime.graph_memory.launch(runtime.graphs, executable);
    request.launch_graph(stream, executable.id);
  });
}
