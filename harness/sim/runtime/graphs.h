#pragma once

#include <span>

#include "sim/runtime/graph.h"
#include "sim/runtime/handles.h"

namespace overlab::sim {

/// The program's graphs, and CUDA's rules for their shape. The recorder follows the same calls, and
/// a launch runs the operations that it finds, so that the trace and the run cannot differ.
class Graphs {
 public:
  Graph& at(cudaGraph_t graph) { return graphs_.at(graph); }
  Node& at(cudaGraphNode_t node) { return nodes_.at(node); }
  Executable& at(cudaGraphExec_t executable) { return executables_.at(executable); }
  /// Refuses a node of another type.
  Node& at(cudaGraphNode_t node, cudaGraphNodeType type);
  /// What an executable graph made of this node of its source.
  Node& counterpart(cudaGraphExec_t executable, cudaGraphNode_t node);

  cudaGraph_t create() { return graphs_.add({}); }
  cudaGraph_t clone(cudaGraph_t graph);
  void destroy(cudaGraph_t graph);

  /// Edges from these nodes, which must be the graph's. `data` may be null.
  std::vector<Edge> edges_from(cudaGraph_t graph, const cudaGraphNode_t* nodes,
                               const cudaGraphEdgeData* data, std::size_t count);
  cudaGraphNode_t add_node(cudaGraph_t graph, NodeContent content, std::vector<Edge> after);
  void set_content(cudaGraphNode_t node, NodeContent content);
  void destroy_node(cudaGraphNode_t node);
  /// Refuses an edge whose data does not suit the two nodes.
  void check_edge(const Edge& edge, cudaGraphNodeType to);

  /// The nodes, each behind all that it follows. Those in or behind a cycle are left out.
  std::vector<cudaGraphNode_t> in_order(cudaGraph_t graph);
  /// Visits the graph's nodes and its child graphs', in that order.
  void visit(cudaGraph_t graph, const std::function<void(cudaGraphNode_t, Node&)>& visitor);

  cudaGraphExec_t instantiate(cudaGraph_t graph, Id id, unsigned long long flags);
  /// The executable graph counts as an instance of this graph from now on.
  void set_source(Executable& executable, cudaGraph_t graph);
  void destroy(cudaGraphExec_t executable);

 private:
  /// Makes `content.child` a graph of the node's own.
  void embed(NodeContent& content, cudaGraph_t parent);

  Handles<cudaGraph_t, Graph, cudaErrorInvalidValue> graphs_;
  Handles<cudaGraphNode_t, Node, cudaErrorInvalidValue> nodes_;
  Handles<cudaGraphExec_t, Executable, cudaErrorInvalidValue> executables_;
};

}  // namespace overlab::sim
