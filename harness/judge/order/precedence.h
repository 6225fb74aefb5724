#pragma once

#include <vector>

#include "judge/order/knowledge.h"

namespace overlab::analysis {

/// Answers "is this node sure to finish before that one starts?" from guaranteed edges.
///
/// Any path through the host is covered by Knowledge. For the rest, each node has a vector clock:
/// the latest node of every other stream that it follows. A clock leaves out what the host knows
/// already and is shared until it changes, so memory stays linear in practice.
class Precedence {
 public:
  /// With no `knowledge`, only paths that stay on the device count.
  Precedence(const Trace& trace, const model::OrderGraph& graph, const Knowledge* knowledge);

  bool ordered(Id first, Id second) const;
  /// Whether the host knew `first` to be over when it made `second`'s call. Then all later calls
  /// follow it too.
  bool known_before(Id first, Id second) const {
    return knowledge_ != nullptr && knowledge_->known_before(first, graph_.nodes[second].call);
  }

 private:
  struct Tick {
    Id chain;
    Id node;
    bool operator==(const Tick&) const = default;
  };
  using Clock = std::vector<Tick>;

  struct Place {
    Id chain = none;
    Id clock = 0;
  };

  /// Inside a graph launch, chains and clocks are the launch's own, and the world outside is
  /// reached through the launch's first and last markers.
  struct Launch {
    Id begin = none;
    Id end = none;
  };

  Launch launch_around(Id node) const { return launches_.empty() ? Launch{} : launches_[node]; }
  void place_launch(Id begin, Id operations);
  void merge_edges(Id node);
  bool follows(Id first, Id second) const;

  const model::OrderGraph& graph_;
  const Knowledge* knowledge_;
  std::vector<Place> places_;
  std::vector<Launch> launches_;  ///< by node, once a graph has been launched
  std::vector<Clock> clocks_{1};
  Clock scratch_;
};

}  // namespace overlab::analysis
