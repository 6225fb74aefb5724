#pragma once

#include <vector>

#include "analysis/order/knowledge.h"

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

 private:
  struct Tick {
    Id chain;
    Id node;
    bool operator==(const Tick&) const = default;
  };
  using Clock = std::vector<Tick>;

  /// Inside a graph launch, chains and clocks are the launch's own, and the world outside is
  /// reached through the launch's first and last markers.
  struct Place {
    Id chain = none;
    Id clock = 0;
    Id launch_begin = none;
    Id launch_end = none;
  };

  void place_launch(Id begin, Id operations);
  void merge_edges(Id node);
  bool follows(Id first, Id second) const;

  const model::OrderGraph& graph_;
  const Knowledge* knowledge_;
  std::vector<Place> places_;
  std::vector<Clock> clocks_{1};
  Clock scratch_;
};

}  // namespace overlab::analysis
