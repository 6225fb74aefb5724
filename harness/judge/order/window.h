#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "judge/order/conflicts.h"
#include "model/order.h"

namespace overlab::analysis {

/// A stretch of calls with everything that the rules ask about its order.
struct Window {
  Window(const Trace& source, Id first, Id end, Nanos end_time = std::numeric_limits<Nanos>::max())
      : trace(source),
        first_call(first),
        end_call(end),
        graph(model::build_order(trace, first, end)),
        guaranteed_order(trace, graph, Knowledge::Through::guaranteed_edges, end_time),
        observed_order(trace, graph, Knowledge::Through::all_edges, end_time),
        precedence(trace, graph, &guaranteed_order),
        needs(find_needs(trace, graph, precedence)) {}
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  Id size() const { return graph.nodes.size(); }
  const Call& call_of(Id node) const { return trace.calls[graph.nodes[node].call]; }

  /// Null for a node that is not an operation.
  const Operation* operation_of(Id node) const {
    const Id id = graph.nodes[node].operation;
    return id == none ? nullptr : &trace.operations[id];
  }

  Id site_of(Id node) const {
    const Operation* operation = operation_of(node);
    return operation != nullptr && operation->site != none ? operation->site : call_of(node).site;
  }

  bool is_release(Id node) const {
    return call_of(node).kind == CallKind::release || call_of(node).kind == CallKind::release_async;
  }

  std::span<const Need> needs_of(Id node) const {
    return {std::ranges::lower_bound(needs, node, {}, &Need::second),
            std::ranges::upper_bound(needs, node, {}, &Need::second)};
  }

  const Trace& trace;
  const Id first_call;
  const Id end_call;
  const model::OrderGraph graph;
  const Knowledge guaranteed_order;  ///< what CUDA promises the host
  const Knowledge observed_order;    ///< what the host gets in practice
  const Precedence precedence;
  const std::vector<Need> needs;
};

}  // namespace overlab::analysis
