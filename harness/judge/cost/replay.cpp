// A wait links all that it awaits to all that it holds back, even when the stream edges between
// those are left out. So each node has two shadows that take no time: `done` follows the node and
// all that is queued before it, and `gate` follows every switched-on edge at or before it. An
// edge that is switched on runs from its source's `done` to its target's `gate`.
#include "judge/cost/replay.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "model/scheduler.h"

namespace overlab::analysis {
namespace {

using model::Cause;
using model::NodeKind;

struct Tasks {
  Id self = none;
  Id done = none;
  Id gate = none;
};

void include(std::vector<Id>& tasks, Id task) {
  if (task != none && (tasks.empty() || tasks.back() != task)) tasks.push_back(task);
}

Id join(model::Scheduler& scheduler, const std::vector<Id>& tasks) {
  if (tasks.empty()) return none;
  return tasks.size() == 1 ? tasks.front() : scheduler.add({}, tasks);
}

model::Task task_for(const Window& window, Id node, Nanos duration,
                     const model::DeviceModel& device) {
  model::Task task{.duration = duration};
  if (const Operation* operation = window.operation_of(node)) {
    task.engine = model::engine_of(operation->kind, operation->amount, operation->narrow, device);
    task.device = operation->device;
    task.priority = window.trace.priority_of(*operation);
  }
  return task;
}

Nanos bare_duration(const Window& window, Id node) {
  const Operation* operation = window.operation_of(node);
  if (operation == nullptr) return model::nominal_cost(window.call_of(node));
  const bool staged = is_transfer(operation->kind) && operation->host_memory == Memory::pageable;
  return staged ? model::nominal_duration(*operation, {.pageable_factor = 1})
                : std::numeric_limits<Nanos>::max();
}

bool holds_under(Baseline baseline, const Window& window, const Need& need) {
  if (baseline != Baseline::bare) return need.flow || baseline != Baseline::flows;
  const Operation* first = window.operation_of(need.first);
  return need.flow && (first == nullptr || first->kind != OperationKind::download);
}

}  // namespace

Replay::Outcome Replay::run(Baseline baseline, const std::vector<Id>& switched_on,
                            std::vector<IdealBar>* bars) const {
  const Window& window = scope.window;
  std::vector<bool> on(candidates.list.size());
  std::unordered_map<Id, std::vector<Id>> awaited;  // by the call of a wait that is kept
  for (Id id = 0; id < on.size(); ++id) {
    on[id] = baseline == Baseline::device_order && candidates.list[id].is_chain();
    if (!kept[id]) continue;
    for (const Id call : candidates.list[id].calls) awaited.try_emplace(call);
  }
  // A shared stream is not to blame for what a barrier or an event elsewhere adds to it.
  bool through_barriers = false;
  bool through_events = baseline == Baseline::device_order;
  for (const Id id : switched_on) {
    on[id] = true;
    through_barriers |= !candidates.list[id].is_chain();
    through_events |= candidates.list[id].cause == Cause::event;
  }
  const auto passes = [&](const model::Edge& edge) {
    return through_barriers || (edge.cause != Cause::barrier && edge.guaranteed &&
                                (through_events || edge.cause != Cause::event));
  };

  model::Scheduler scheduler(costs.device);
  std::vector<Tasks> tasks(window.size());
  std::vector<Id> after, done, gate;
  auto need = window.needs.begin();
  for (Id node = 0; node < window.size(); ++node) {
    const model::Node& info = window.graph.nodes[node];
    after.clear();
    done.clear();
    gate.clear();
    for (Id id = info.first_edge; id < info.first_edge + info.edge_count; ++id) {
      const model::Edge& edge = window.graph.edges[id];
      const CandidateLines::Link& link = candidates.links[id];
      const Tasks& from = tasks[edge.from];
      if (link.candidate != none && on[link.candidate]) include(gate, tasks[link.source].done);
      if (edge.cause == Cause::program || edge.cause == Cause::host_work) {
        if (!costs.workers.contains(window.call_of(node).thread)) include(after, from.self);
      } else if (edge.cause == Cause::submit) {
        include(gate, from.self);
      } else if (info.on_device() && passes(edge)) {
        include(done, from.done);
        include(gate, from.gate);
      }
    }
    for (; need != window.needs.end() && need->second == node; ++need) {
      if (info.kind == NodeKind::operation && holds_under(baseline, window, *need)) {
        include(after, tasks[need->first].self);
      }
    }

    if (info.kind == NodeKind::resume && awaited.contains(info.call)) {
      for (const Id task : awaited[info.call]) include(after, task);
    }

    Tasks& own = tasks[node];
    own.gate = join(scheduler, gate);
    include(after, own.gate);
    if (info.kind != NodeKind::marker) {
      const Id slowed_by = candidates.slowed[node];
      Nanos duration = (slowed_by != none && on[slowed_by] ? costs.slowed : costs.duration)[node];
      if (baseline == Baseline::bare) duration = std::min(duration, bare_duration(window, node));
      own.self = scheduler.add(task_for(window, node, duration, costs.device), after);
    }
    if (const Id wait = window.observed_order.learnt_by(node);
        info.kind == NodeKind::operation && awaited.contains(wait)) {
      awaited[wait].push_back(own.self);
    }
    include(done, own.self);
    if (info.on_device()) own.done = join(scheduler, done);
  }
  scheduler.run_all();

  Nanos first = std::numeric_limits<Nanos>::max();
  Nanos last = 0;
  Nanos in_a_row = 0;
  for (Id node = 0; node < window.size(); ++node) {
    if (!scope.counts[node]) continue;
    const Nanos start = scheduler.start(tasks[node].self);
    const Nanos end = scheduler.end(tasks[node].self);
    first = std::min(first, start);
    last = std::max(last, end);
    in_a_row += end - start;
    if (bars == nullptr) continue;
    const Operation& operation = *window.operation_of(node);
    bars->push_back({operation.kind, std::string(window.trace.name(operation.name)),
                     operation.device, start, end});
  }
  if (bars != nullptr) {
    for (IdealBar& bar : *bars) {
      bar.start -= first;
      bar.end -= first;
    }
  }
  return {std::max<Nanos>(last - first, 0), in_a_row};
}

Replay::Outcome Replay::as_written() const {
  std::vector<Id> all(candidates.list.size());
  std::iota(all.begin(), all.end(), 0);
  return run(Baseline::needs, all);
}

}  // namespace overlab::analysis
