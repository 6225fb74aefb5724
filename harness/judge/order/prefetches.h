#pragma once

#include <vector>

#include "judge/order/conflicts.h"
#include "model/range_map.h"

namespace overlab::analysis {

/// A prefetch changes no byte, so it races with nothing, and its needs are always met. But work
/// needs the prefetch that brings its pages, and a prefetch needs the work that was using them.
class PrefetchNeeds {
 public:
  PrefetchNeeds(const Trace& trace, const model::OrderGraph& graph, const Precedence& precedence);

  /// Adds the needs of a node that is an operation. Nodes come in their order.
  void add(Id node, std::vector<Need>& needs);
  bool is_prefetch(Id node) const;

 private:
  struct Pages {
    Id prefetch = none;
    std::vector<Id> users;  ///< since then
  };

  const Operation& operation_of(Id node) const {
    return trace_.operations[graph_.nodes[node].operation];
  }
  void need(Id first, Id second, std::vector<Need>& needs) const;

  const Trace& trace_;
  const model::OrderGraph& graph_;
  const Precedence& precedence_;
  bool has_prefetches_ = false;
  model::RangeMap<Pages> pages_;
};

}  // namespace overlab::analysis
