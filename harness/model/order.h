#pragma once

#include <memory>

#include "model/order_graph.h"
#include "model/trace/trace.h"

namespace overlab::model {

/// The nodes that one call added: its issue node first, its resume node last if it waits.
struct Added {
  Id first = 0;
  Id end = 0;
};

/// CUDA's ordering rules, applied one call at a time. Whatever came before the first call that
/// it is given counts as finished.
class OrderBuilder {
 public:
  /// The trace may grow while the builder lives.
  explicit OrderBuilder(const Trace& trace);
  OrderBuilder(OrderBuilder&&) noexcept;
  OrderBuilder& operator=(OrderBuilder&&) noexcept;
  ~OrderBuilder();

  /// Calls are added in order, once their outcome and operations are known.
  Added add(Id call);

  /// The nodes that a query of this stream or event asks after. Changes nothing.
  std::vector<Id> stream_tails(Id stream) const;
  /// The marker of the event's latest record, or `none`.
  Id latest_record(Id event) const;

  const OrderGraph& graph() const;
  OrderGraph take() &&;

 private:
  class Rules;
  std::unique_ptr<Rules> rules_;
};

/// Whether a call's operations lie between two markers, and not in a row: a graph's, or a batch's.
bool forks(const Trace& trace, const Call& call);

/// The graph of calls [first_call, end_call).
OrderGraph build_order(const Trace& trace, Id first_call, Id end_call);

}  // namespace overlab::model
