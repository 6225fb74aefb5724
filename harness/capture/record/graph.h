#pragma once

#include <memory>
#include <vector>

#include "capture/record/request.h"

namespace overlab::record {

struct Graph;

/// What a node does. An update replaces this and keeps the node's place.
struct NodeContent {
  Payload payload = Payload::nothing;
  Operation operation;
  Attachment attachment;
  std::shared_ptr<Graph> child;
  Handle event = nullptr;
  Allocation allocation;
};

struct Node {
  NodeContent content;
  std::vector<Id> after;  ///< in the order of the edges, by which an update pairs nodes
  std::uint64_t tag = 0;  ///< by which CUPTI's activity records name the node
  bool enabled = true;
  bool destroyed = false;       ///< it stays, so that the others keep their numbers
  std::vector<Id> after_start;  ///< those among `after` that need only have begun
};

struct Graph {
  std::vector<Node> nodes;          ///< in the order of their making
  const Graph* original = nullptr;  ///< what it was copied from; only ever compared
  bool node_priorities = false;     ///< its kernels keep their own, whatever stream launches it
};

/// A copy that shares no child graph with the original.
std::shared_ptr<Graph> copy_of(const Graph& graph);
/// The graph, or one inside it, that was copied from `original`. Null when there is none.
Graph* find_copy(Graph& graph, const Graph* original);

/// An event record node.
struct RecordNode {
  Handle event = nullptr;
  std::vector<Id> after;  ///< the operations that it follows
};

/// A graph as one launch runs it, its child graphs opened and its empty nodes passed through.
struct FlatGraph {
  std::vector<Operation> operations;  ///< `after` counts from 0 and points back
  std::vector<Attachment> attachments;
  std::vector<std::uint64_t> tags;
  std::vector<Handle> awaited;  ///< by event wait nodes
  std::vector<RecordNode> recorded;
  std::vector<Allocation> allocations;
  bool has_unknown_nodes = false;
};

/// Keeps the order of making wherever the edges allow it.
FlatGraph flatten(const Graph& graph);

bool makes_operation(Payload payload);

/// Adds those that the list lacks to its end.
void append_new(std::vector<Id>& list, const std::vector<Id>& more);
/// Adds to a sorted set.
void merge_into(std::vector<Id>& set, const std::vector<Id>& more);

}  // namespace overlab::record
