#pragma once

#include <span>
#include <vector>

#include "model/trace/ids.h"

namespace overlab::model {

enum class Cause : std::uint8_t {
  program,        ///< a thread's calls follow each other
  submit,         ///< nothing happens before its call
  stream,         ///< a stream runs in order
  graph,          ///< a graph's own dependencies
  join,           ///< into a marker that stands for several nodes, or out of a graph's first
  event,          ///< a stream waits for an event
  barrier,        ///< the null stream and blocking streams wait for each other
  lazy_load,      ///< loading a kernel waits for the device
  wait,           ///< the host synchronises, or polls until the work is done
  query,          ///< one query found the work done; it held nothing back
  implicit_wait,  ///< a call that is not a wait blocks the host
  pageable_wait,  ///< an asynchronous copy of pageable memory blocks the host
  host_work,      ///< the thread does the operation itself
};

struct Edge {
  Id from = none;   ///< an earlier node
  Id blame = none;  ///< the call that asked for this edge
  Cause cause = Cause::program;
  bool guaranteed = true;  ///< promised by CUDA, rather than observed
};

enum class NodeKind : std::uint8_t {
  issue,      ///< the host begins a call
  operation,  ///< the operation runs
  marker,     ///< a place in a stream that takes no time: a record, a wait, a graph's two ends
  resume,     ///< the host returns from a call that waited
};

struct Node {
  NodeKind kind = NodeKind::issue;
  Id call = none;
  Id operation = none;
  Id first_edge = 0;
  Id edge_count = 0;

  bool on_device() const { return kind == NodeKind::operation || kind == NodeKind::marker; }
};

/// What happens before what. Edges point back, so the nodes are in a valid order of execution.
struct OrderGraph {
  std::vector<Node> nodes;
  std::vector<Edge> edges;

  std::span<const Edge> edges_into(Id node) const {
    return {edges.data() + nodes[node].first_edge, nodes[node].edge_count};
  }
};

}  // namespace overlab::model
