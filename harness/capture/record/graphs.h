#pragma once

#include <unordered_map>

#include "capture/record/graph.h"

namespace overlab::record {

/// A node as CUDA announced it while a call made it.
struct NewNode {
  Handle handle = nullptr;
  std::uint64_t tag = 0;
};

/// Changes what an executable graph's node does. The nodes of a child graph keep their places.
void update_content(Node& node, NodeContent newer);

/// The graphs and executable graphs that are alive. It is told only of calls that succeeded, so it
/// checks nothing; a handle that it never saw made is passed over.
class Graphs {
 public:
  /// Graphs and executable graphs share one series of numbers.
  Id add(Handle handle, std::shared_ptr<Graph> graph);
  /// The same, for a handle that CUDA may have given before.
  Id name(Handle handle, std::shared_ptr<Graph> graph);
  std::shared_ptr<Graph> find(Handle handle) const;
  /// A copy of a graph or of an executable graph, or null.
  std::shared_ptr<Graph> copy(Handle handle) const;
  Id number(Handle handle) const;
  void destroy(Handle handle);

  Id add_node(const std::shared_ptr<Graph>& graph, NodeContent content, std::vector<Id> after,
              const NewNode& made);
  /// The numbers of these nodes, each once.
  std::vector<Id> node_ids(const Handle* nodes, std::size_t count) const;
  /// The node in its graph, or its counterpart in an executable graph. Null when it is not known.
  Node* edit_node(Handle node, Handle executable);
  void destroy_node(Handle node);
  void set_edge(Handle from, Handle to, const EdgeData* data, bool present);
  /// Learns the handles of nodes that a capture or a clone made.
  void name_nodes(Handle graph, const Handle* nodes, std::size_t count);

  void update(Handle executable, Handle graph);
  /// Null for an executable graph that is not known.
  std::shared_ptr<const FlatGraph> flat(Handle executable);

 private:
  struct Entry {
    Id number = none;
    std::shared_ptr<Graph> graph;
    std::shared_ptr<const FlatGraph> flat;
  };
  struct Place {
    std::weak_ptr<Graph> graph;
    Id id = none;
  };

  std::unordered_map<Handle, Entry> entries_;
  std::unordered_map<Handle, Place> places_;
  Id next_number_ = 0;
};

}  // namespace overlab::record
