#pragma once

#include <queue>

#include "model/order_graph.h"
#include "model/scheduler.h"

namespace overlab::sim {

/// The predicted times of an order graph's nodes, worked out no further than they are asked for.
///
/// A host function's duration is known only once it has run, so it can be changed. Times that the
/// host has acted on are fixed, and stay as they were.
class Schedule {
 public:
  struct Span {
    Nanos start = 0;
    Nanos end = 0;
  };

  /// `measure` is given the nodes whose durations are unknown, as they start. Any question about a
  /// time may call it, and it may ask only for the rough spans of nodes that have started.
  Schedule(const model::OrderGraph& graph, const model::DeviceModel& device,
           model::Scheduler::Measure measure);

  /// Adds the graph's next node.
  void add(const model::Task& task);
  void set_duration(Id node, Nanos duration);
  void fix(Id node);

  Span span(Id node);
  /// As `span`, but it may not reflect changed durations yet, and so is always cheap.
  Span rough_span(Id node);
  bool ends_by(Id node, Nanos time);
  /// For `measure`: the nodes that have ended by this time, and were not given before.
  std::vector<Id> take_ended(Nanos time);

  /// Drops the scheduler's state, once every node is fixed and no clock is behind any of them.
  void restart();

 private:
  struct Entry {
    model::Task task;  ///< once fixed, `not_before` is its start
    bool fixed = false;
  };

  void submit(Id node);
  void refresh();
  void new_scheduler();

  const model::OrderGraph& graph_;
  model::DeviceModel device_;
  model::Scheduler::Measure measure_;
  model::Scheduler scheduler_;
  /// Nodes that have started, by their ends.
  std::priority_queue<std::pair<Nanos, Id>, std::vector<std::pair<Nanos, Id>>, std::greater<>>
      started_;
  std::vector<Entry> entries_;
  Id first_ = 0;  ///< the node that is the scheduler's task 0
  bool stale_ = false;
  std::vector<Id> after_;
};

}  // namespace overlab::sim
