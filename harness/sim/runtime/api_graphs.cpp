// Whole graphs.
#include <algorithm>
#include <fstream>

#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

std::string_view label_of(cudaGraphNodeType type) {
  constexpr std::pair<cudaGraphNodeType, std::string_view> labels[] = {
      {cudaGraphNodeTypeKernel, "KERNEL"},
      {cudaGraphNodeTypeMemcpy, "MEMCPY"},
      {cudaGraphNodeTypeMemset, "MEMSET"},
      {cudaGraphNodeTypeHost, "HOST"},
      {cudaGraphNodeTypeGraph, "GRAPH"},
      {cudaGraphNodeTypeWaitEvent, "EVENT_WAIT"},
      {cudaGraphNodeTypeMemAlloc, "MEM_ALLOC"},
      {cudaGraphNodeTypeMemFree, "MEM_FREE"},
      {cudaGraphNodeTypeEventRecord, "EVENT_RECORD"}};
  for (const auto& [known, label] : labels) {
    if (known == type) return label;
  }
  return "EMPTY";
}

void draw(Graphs& graphs, cudaGraph_t graph, std::ostream& file) {
  file << "digraph dot {\n";
  graphs.visit(graph, [&](cudaGraphNode_t handle, const Node& node) {
    file << '"' << handle << "\" [label=\"" << label_of(node.content.type) << "\"];\n";
    for (const Edge& edge : node.after) file << '"' << edge.from << "\" -> \"" << handle << "\";\n";
  });
  file << "}\n";
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  const cudaGraphCreate_v10000_params params{graph, flags};
  const auto body = [&](Request& request) {
    require(graph != nullptr && flags == 0);
    *graph = request.runtime.graphs.create();
  };
  return serve_on_host(__func__, body, &params);
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return serve(__func__, cudaGraphClone_v10000_params{clone, graph}, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    require(clone != nullptr);
    require(!graphs.at(graph).has_memory_nodes, cudaErrorNotSupported);
    *clone = graphs.clone(graph);
    request.announce_nodes(*clone);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return serve(__func__, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    graphs.at(original);
    const std::vector<cudaGraphNode_t>& nodes = graphs.at(clone).nodes;
    const auto place = std::ranges::find(
        nodes, original, [&](cudaGraphNode_t node) { return graphs.at(node).original; });
    require(place != nodes.end());
    out(found) = *place;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  const cudaGraphDestroy_v10000_params params{handle};
  const auto body = [&](Request& request) {
    const Graph& graph = request.runtime.graphs.at(handle);
    require(!graph.embedded);
    require(!graph.capturing, cudaErrorIllegalState);
    request.runtime.graphs.destroy(handle);
  };
  return serve_on_host(__func__, body, &params);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return serve(__func__, [&](Request& request) {
    require(path != nullptr);
    request.runtime.graphs.at(graph);
    std::ofstream file(path);
    draw(request.runtime.graphs, graph, file);
    require(file.good(), cudaErrorOperatingSystem);
  });
}
