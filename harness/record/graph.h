#pragma once

#include <memory>
#include <vector>

#include "record/request.h"

namespace overlab::record {

struct Graph;

/// What a node does. An update replaces this and keeps the node's place.
struct NodeContent {
  Payload payload = Payload::nothing;
  Operation operation;
  Attachment attachment;
  std::shared_ptr<const Graph> child;
  Handle event = nullptr;
};

struct Node {
  NodeContent content;
  std::vector<Id> after;
  std::uint64_t tag = 0;  ///< by which CUPTI's activity records name the node
  bool enabled = true;
  bool destroyed = false;  ///< it stays, so that the others keep their numbers
};

struct Graph {
  std::vector<Node> nodes;  ///< in the order of their making
};

/// A graph as one launch runs it, its child graphs opened and its empty nodes passed through.
struct FlatGraph {
  std::vector<Operation> operations;  ///< `after` counts from 0 and points back
  std::vector<Attachment> attachments;
  std::vector<std::uint64_t> tags;
  std::vector<Handle> awaited;   ///< by event wait nodes
  std::vector<Handle> recorded;  ///< by event record nodes
  bool has_unknown_nodes = false;
};

/// Keeps the order of making wherever the edges allow it.
FlatGraph flatten(const Graph& graph);

bool makes_operation(Payload payload);

/// Adds to a sorted set.
void merge_into(std::vector<Id>& set, const std::vector<Id>& more);

}  // namespace overlab::record
