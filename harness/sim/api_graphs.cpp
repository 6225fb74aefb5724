#include <fstream>

#include "record/recorder.h"
#include "sim/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void instantiate(Request& request, cudaGraphExec_t* executable, cudaGraph_t graph) {
  Runtime& runtime = request.runtime;
  require(executable != nullptr);
  const std::size_t node_count = runtime.nodes_of(graph).size();
  *executable = runtime.executables.add({runtime.next_id++, node_count});
  request.perform({.kind = CallKind::graph_instantiate});
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return serve(__func__, cudaGraphCreate_v10000_params{graph, flags}, [&](Request& request) {
    require(graph != nullptr && flags == 0);
    *graph = request.runtime.graphs.add({});
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return serve(__func__, cudaGraphClone_v10000_params{clone, graph}, [&](Request& request) {
    request.runtime.graphs.at(graph);
    out(clone) = request.runtime.graphs.add({});
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return serve(__func__, cudaGraphDestroy_v10000_params{graph}, [&](Request& request) {
    for (cudaGraphNode_t node : request.runtime.graphs.at(graph).nodes) {
      request.runtime.nodes.remove(node);
    }
    request.runtime.graphs.remove(graph);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return serve(__func__, cudaGraphInstantiate_v12000_params{executable, graph, flags},
               [&](Request& request) { instantiate(request, executable, graph); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return serve(__func__, cudaGraphInstantiateWithFlags_v11040_params{executable, graph, flags},
               [&](Request& request) { instantiate(request, executable, graph); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* options) {
  return serve(__func__, cudaGraphInstantiateWithParams_v12000_params{executable, graph, options},
               [&](Request& request) {
                 out(options).errNode_out = nullptr;
                 options->result_out = cudaGraphInstantiateSuccess;
                 instantiate(request, executable, graph);
               });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return serve(__func__, [&](Request& request) {
    require(path != nullptr);
    const std::size_t nodes = request.runtime.nodes_of(graph).size();
    std::ofstream file(path);
    file << "digraph { label=\"" << nodes << " nodes; run on a GPU to draw them\" }\n";
    require(file.good(), cudaErrorOperatingSystem);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  const cudaGraphExecUpdate_v10020_params params{executable, graph, info};
  return serve(__func__, params, [&](Request& request) {
    const bool same_shape = request.runtime.executables.at(executable).node_count ==
                            request.runtime.nodes_of(graph).size();
    out(info) = {same_shape ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    require(same_shape, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return serve(__func__, cudaGraphExecDestroy_v10000_params{executable},
               [&](Request& request) { request.runtime.executables.remove(executable); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return serve(__func__, [&](Request& request) {
    request.runtime.executables.at(executable);
    request.runtime.stream(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  return serve(__func__, cudaGraphLaunch_v10000_params{executable, handle}, [&](Request& request) {
    const Id id = request.runtime.executables.at(executable).id;
    const StreamState& stream = request.runtime.stream(handle);
    request.runtime.captures.check_uncapturable(stream);
    if (record::Recorder::Hidden::active())
      throw Unsupported{"a graph launch that is not recorded"};
    request.launch_graph(stream, id);
  });
}
