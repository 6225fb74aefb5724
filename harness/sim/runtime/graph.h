#pragma once

#include <unordered_map>

#include "sim/runtime/attributes.h"
#include "sim/runtime/toolkit.h"
#include "sim/runtime/work.h"

namespace overlab::sim {

struct GraphAllocation;

/// A node that another follows.
struct Edge {
  cudaGraphNode_t from = nullptr;
  cudaGraphEdgeData data{};
};

/// Whether the edge is an ordinary one, which waits for the whole of a node.
bool is_plain(const cudaGraphEdgeData& data);
bool has_edge_from(const std::vector<Edge>& edges, cudaGraphNode_t node);

/// What a node does. Its type says which of the other members it has.
struct NodeContent {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::shared_ptr<Work> work;
  cudaEvent_t event = nullptr;
  cudaGraph_t child = nullptr;
  bool moves_child = false;  ///< the node takes the graph that it is given, and no clone of it
  std::shared_ptr<GraphAllocation> allocation;  ///< that it makes or frees
  std::shared_ptr<Arguments> shown_arguments;   ///< a kernel's, once the program has asked for them
};

struct Node {
  cudaGraph_t graph = nullptr;
  NodeContent content;
  std::vector<Edge> after;  ///< in the order of their adding
  Attributes attributes;
  cudaGraphNode_t original = nullptr;  ///< that it is a clone of
  bool enabled = true;
};

struct Graph {
  std::vector<cudaGraphNode_t> nodes;  ///< in the order of their making
  bool embedded = false;               ///< a child graph node owns it
  bool capturing = false;
  bool has_memory_nodes = false;
  int instances = 0;  ///< the executable graphs whose source it is
};

struct Executable {
  Id id = none;
  unsigned long long flags = 0;
  cudaGraph_t source = nullptr;  ///< that it was made from, or last updated with
  cudaGraph_t graph = nullptr;   ///< a clone that the program never sees
  /// The clone's nodes, those of child graphs included, by those that it was made from.
  std::unordered_map<cudaGraphNode_t, cudaGraphNode_t> counterparts;
};

}  // namespace overlab::sim
