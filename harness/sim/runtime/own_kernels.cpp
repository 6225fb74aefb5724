// The duration of one of the program's own kernels is known only once it has run, and later times
// depend on it. So it runs when the schedule gets to its start, which happens only when the host
// asks about a time beyond that. It then sees all that it follows, and all that has ended by its
// start, as on a GPU. Other work, downloads above all, still waits until the host learns of it.
#include <algorithm>

#include "capture/record/recorder.h"
#include "sim/runtime/executor.h"
#include "sim/runtime/host_thread.h"

namespace overlab::sim {

Nanos Executor::start_own_kernel(Id node, Nanos start) {
  for (const Id ended : schedule_.take_ended(start)) {
    const auto found = pending_.find(ended);
    // A prefetch serves only the kernels that follow it, so that their faults owe nothing to luck.
    if (found == pending_.end() || !found->second.work || found->second.work->is_prefetch())
      continue;
    const OperationKind kind = found->second.work->operation.kind;
    const bool writes_to_host = kind == OperationKind::download || kind == OperationKind::host_copy;
    if (!writes_to_host && !on_host(kind) && clear_way_to(ended)) take_effect(ended);
  }
  if (clear_way_to(node)) return run_own_kernel(node, start);

  // A host function cannot run from here, so this kernel is planned with a guess, and runs later.
  const Work& work = *pending_.at(node).work;
  const auto last = last_durations_.find(work.own_launch()->stub);
  return last != last_durations_.end() ? last->second
                                       : model::nominal_duration(work.operation, device_);
}

Nanos Executor::run_own_kernel(Id node, Nanos start) {
  const Step& step = pending_.at(node);
  const Launch& launch = *step.work->own_launch();
  engine_.budget.dequeue(launch);
  Engine::Outcome outcome{.duration = microsecond};
  if (step.faults) sticky_error = cudaErrorIllegalAddress;
  if (sticky_error == cudaSuccess) {
    const Operation& operation = trace_.operations[order_.graph().nodes[node].operation];
    const bool in_graph =
        trace_.calls[order_.graph().nodes[node].call].kind == CallKind::graph_launch;
    outcome =
        engine_.run(launch, {.device = static_cast<int>(operation.device),
                             .start = start,
                             .recorded = step.recorded,
                             .removals = step.removals,
                             .only_stream = trace_.streams.size() == 1 && !in_graph,
                             .holds_up_everything = [&] { return holds_up_everything(node); }});
    sticky_error = outcome.error;
  } else if (step.recorded != none) {
    recorder_.set_footprint(step.recorded, {});
  }
  const Nanos duration = last_durations_[launch.stub] = outcome.duration + device_.delay;
  retire(node);
  return duration;
}

bool Executor::clear_way_to(Id node) {
  std::set<Id> earlier;
  for (std::vector<Id> unseen{node}; !unseen.empty();) {
    const Id next = unseen.back();
    unseen.pop_back();
    if (host_functions_.contains(next) || behind_host_functions_.contains(next)) {
      behind_host_functions_.insert(node);
      return false;
    }
    for (const model::Edge& edge : order_.graph().edges_into(next)) {
      if (pending_.contains(edge.from) && earlier.insert(edge.from).second)
        unseen.push_back(edge.from);
    }
  }
  for (const Id each : earlier) take_effect(each);  // every edge leads to a higher number
  return true;
}

bool Executor::holds_up_everything(Id node) const {
  if (solution_is_starting_a_thread() || solution_has_several_threads()) return false;
  std::set<Id> held = {node};
  const auto is_held = [&](Id id) { return held.contains(id); };
  for (const auto& [id, step] : pending_) {  // every edge leads to a higher number
    if (std::ranges::any_of(order_.graph().edges_into(id), is_held, &model::Edge::from)) {
      held.insert(id);
    }
    if (step.work && !is_held(id)) return false;
  }
  return std::ranges::any_of(this_thread().awaited, is_held);
}

}  // namespace overlab::sim
