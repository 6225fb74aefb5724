#pragma once

#include <vector>

#include "model/order_graph.h"
#include "model/trace/trace.h"

namespace overlab::analysis {

/// When the host learns that each node has finished. What one thread has learnt counts for the
/// later calls of every thread, since their own synchronisation is not in the trace.
class Knowledge {
 public:
  enum class Through { guaranteed_edges, all_edges };

  /// `end` is when the calls stop: a host function that ran by then may have told the host.
  Knowledge(const Trace& trace, const model::OrderGraph& graph, Through through, Nanos end);

  bool known_before(Id node, Id call) const { return known_from_[node] <= call; }
  bool ever_known(Id node) const { return known_from_[node] != none; }

  /// The call whose wait brought the news, or `none`.
  Id learnt_by(Id node) const { return learnt_by_[node]; }

 private:
  std::vector<Id> known_from_;
  std::vector<Id> learnt_by_;
};

}  // namespace overlab::analysis
