#include "sim/runtime/graphs.h"

#include <algorithm>

namespace overlab::sim {

bool is_plain(const cudaGraphEdgeData& data) { return data.from_port == 0 && data.type == 0; }

bool has_edge_from(const std::vector<Edge>& edges, cudaGraphNode_t node) {
  return std::ranges::find(edges, node, &Edge::from) != edges.end();
}

Node& Graphs::at(cudaGraphNode_t node, cudaGraphNodeType type) {
  require(at(node).content.type == type);
  return at(node);
}

Node& Graphs::counterpart(cudaGraphExec_t executable, cudaGraphNode_t node) {
  at(node);
  const auto& counterparts = at(executable).counterparts;
  require(counterparts.contains(node));
  return at(counterparts.at(node));
}

cudaGraph_t Graphs::clone(cudaGraph_t graph) {
  const Graph& original = at(graph);
  const cudaGraph_t made = graphs_.add({.has_memory_nodes = original.has_memory_nodes});
  std::unordered_map<cudaGraphNode_t, cudaGraphNode_t> clones;
  for (cudaGraphNode_t handle : original.nodes) {
    Node node = at(handle);
    node.graph = made;
    node.original = handle;
    node.content.shown_arguments = nullptr;
    if (node.content.child != nullptr) {
      node.content.child = clone(node.content.child);
      at(node.content.child).embedded = true;
    }
    at(made).nodes.push_back(clones[handle] = nodes_.add(std::move(node)));
  }
  for (cudaGraphNode_t node : at(made).nodes) {
    for (Edge& edge : at(node).after) edge.from = clones.at(edge.from);
  }
  return made;
}

void Graphs::destroy(cudaGraph_t graph) {
  for (cudaGraphNode_t node : at(graph).nodes) {
    if (const cudaGraph_t child = at(node).content.child) destroy(child);
    nodes_.remove(node);
  }
  graphs_.remove(graph);
}

std::vector<Edge> Graphs::edges_from(cudaGraph_t graph, const cudaGraphNode_t* nodes,
                                     const cudaGraphEdgeData* data, std::size_t count) {
  at(graph);
  require(nodes != nullptr || count == 0);
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < count; ++i) {
    require(at(nodes[i]).graph == graph);
    edges.push_back({nodes[i], data != nullptr ? data[i] : cudaGraphEdgeData{}});
  }
  return edges;
}

cudaGraphNode_t Graphs::add_node(cudaGraph_t graph, NodeContent content, std::vector<Edge> after) {
  if (content.allocation) {
    require(!at(graph).embedded, cudaErrorNotSupported);
    at(graph).has_memory_nodes = true;
  }
  embed(content, graph);
  return at(graph).nodes.emplace_back(nodes_.add({graph, std::move(content), std::move(after)}));
}

void Graphs::set_content(cudaGraphNode_t handle, NodeContent content) {
  Node& node = at(handle, content.type);
  embed(content, node.graph);
  if (node.content.child != nullptr) destroy(node.content.child);
  node.content = std::move(content);
}

void Graphs::embed(NodeContent& content, cudaGraph_t parent) {
  if (content.type != cudaGraphNodeTypeGraph) return;
  const Graph& child = at(content.child);
  require(content.child != parent);
  if (content.moves_child) {
    require(!child.embedded);
    at(parent).has_memory_nodes |= child.has_memory_nodes;
  } else {
    require(!child.has_memory_nodes, cudaErrorNotSupported);
    content.child = clone(content.child);
  }
  at(content.child).embedded = true;
}

void Graphs::destroy_node(cudaGraphNode_t node) {
  Graph& graph = at(at(node).graph);
  require(!graph.capturing, cudaErrorIllegalState);
  require(!graph.has_memory_nodes, cudaErrorNotSupported);
  if (const cudaGraph_t child = at(node).content.child) destroy(child);
  nodes_.remove(node);
  std::erase(graph.nodes, node);
  for (cudaGraphNode_t other : graph.nodes) {
    std::erase_if(at(other).after, [&](const Edge& edge) { return edge.from == node; });
  }
}

void Graphs::check_edge(const Edge& edge, cudaGraphNodeType to) {
  const cudaGraphEdgeData& data = edge.data;
  require(data.to_port == 0 && data.type <= cudaGraphDependencyTypeProgrammatic);
  if (is_plain(data)) return;
  const bool programmatic = data.type == cudaGraphDependencyTypeProgrammatic;
  require(at(edge.from).content.type == cudaGraphNodeTypeKernel);
  require(!programmatic || to == cudaGraphNodeTypeKernel);
  require(data.from_port == cudaGraphKernelNodePortLaunchCompletion ||
          (data.from_port == cudaGraphKernelNodePortProgrammatic && programmatic));
}

std::vector<cudaGraphNode_t> Graphs::in_order(cudaGraph_t graph) {
  std::unordered_map<cudaGraphNode_t, std::vector<cudaGraphNode_t>> followers;
  std::unordered_map<cudaGraphNode_t, std::size_t> waiting;
  std::vector<cudaGraphNode_t> ready;
  for (cudaGraphNode_t node : at(graph).nodes) {
    waiting[node] = at(node).after.size();
    for (const Edge& edge : at(node).after) followers[edge.from].push_back(node);
    if (waiting[node] == 0) ready.push_back(node);
  }
  for (std::size_t i = 0; i < ready.size(); ++i) {
    for (cudaGraphNode_t follower : followers[ready[i]]) {
      if (--waiting[follower] == 0) ready.push_back(follower);
    }
  }
  return ready;
}

void Graphs::visit(cudaGraph_t graph, const std::function<void(cudaGraphNode_t, Node&)>& visitor) {
  for (cudaGraphNode_t handle : at(graph).nodes) {
    Node& node = at(handle);
    visitor(handle, node);
    if (node.content.child != nullptr) visit(node.content.child, visitor);
  }
}

cudaGraphExec_t Graphs::instantiate(cudaGraph_t graph, Id id, unsigned long long flags) {
  Executable made{.id = id, .flags = flags, .graph = clone(graph)};
  visit(made.graph,
        [&](cudaGraphNode_t handle, Node& node) { made.counterparts[node.original] = handle; });
  set_source(made, graph);
  return executables_.add(std::move(made));
}

void Graphs::set_source(Executable& executable, cudaGraph_t graph) {
  if (Graph* old = graphs_.find(executable.source)) --old->instances;
  if (graph != nullptr) ++at(graph).instances;
  executable.source = graph;
}

void Graphs::destroy(cudaGraphExec_t executable) {
  set_source(at(executable), nullptr);
  destroy(at(executable).graph);
  executables_.remove(executable);
}

}  // namespace overlab::sim
