#include "judge/cost/cost_model.h"

#include <algorithm>
#include <unordered_map>

#include "judge/timeline.h"
#include "model/managed.h"

namespace overlab::analysis {
namespace {

using model::NodeKind;

/// What a call that waited would have taken had the device been idle.
constexpr Nanos without_waiting = 5 * microsecond;

CostModel sized_for(const Window& window) {
  return {.duration = std::vector<Nanos>(window.size()),
          .slowed = std::vector<Nanos>(window.size())};
}

/// Wide kernels that ran together shared the device, and each took longer for it. A replay runs
/// them in turn, so each keeps only the time by which it outlasted those before it.
void unshare_kernels(const Window& window, CostModel& costs) {
  std::vector<std::tuple<Id, Nanos, Id>> kernels;  // device, end, node
  for (Id node = 0; node < window.size(); ++node) {
    const Operation* operation = window.operation_of(node);
    if (operation != nullptr && operation->timed && operation->kind == OperationKind::kernel &&
        !operation->narrow) {
      kernels.emplace_back(operation->device, operation->end, node);
    }
  }
  std::ranges::sort(kernels);
  for (std::size_t i = 1; i < kernels.size(); ++i) {
    const auto [device, end, node] = kernels[i];
    const auto [earlier_device, earlier_end, earlier] = kernels[i - 1];
    if (device != earlier_device) continue;
    costs.duration[node] = costs.slowed[node] = std::min(costs.duration[node], end - earlier_end);
  }
}

CostModel nominal_costs(const Window& window) {
  CostModel costs = sized_for(window);
  model::DeviceModel all_pinned;
  all_pinned.pageable_factor = 1;
  for (Id node = 0; node < window.size(); ++node) {
    const Call& call = window.call_of(node);
    if (const Operation* operation = window.operation_of(node)) {
      costs.duration[node] = model::nominal_duration(*operation, all_pinned);
      costs.slowed[node] = model::nominal_duration(*operation, costs.device);
    } else if (window.graph.nodes[node].kind == NodeKind::issue && call.outcome == Outcome::ok) {
      // How often a loop polls depends on the machine, so unanswered queries are free.
      costs.duration[node] = model::nominal_cost(call);
    }
    costs.workers.insert(call.thread);
  }
  for (Id id = window.first_call; id < window.end_call; ++id) {
    const Call& call = window.trace.calls[id];
    if (call.kind != CallKind::host_work && call.kind != CallKind::sleep)
      costs.workers.erase(call.thread);
  }
  return costs;
}

CostModel measured_costs(const Window& window) {
  const Trace& trace = window.trace;
  CostModel costs = sized_for(window);
  if (!trace.devices.empty()) costs.device = model::model_of(trace.devices.front());

  // By call: how long it was blocked by work, which a replay works out for itself.
  std::vector<Nanos> blocked(window.end_call - window.first_call);
  const std::vector<Nanos> ends = work_ends(window);
  for (Id node = 0; node < window.size(); ++node) {
    const model::Node& info = window.graph.nodes[node];
    const Call& call = trace.calls[info.call];
    if (info.kind != NodeKind::resume) continue;
    blocked[info.call - window.first_call] =
        std::clamp(ends[node], call.start, call.end) - call.start;
  }
  std::unordered_map<Id, Nanos> thread_time;
  for (Id node = 0; node < window.size(); ++node) {
    const model::Node& info = window.graph.nodes[node];
    const Call& call = trace.calls[info.call];
    if (const Operation* operation = window.operation_of(node)) {
      // A prefetch that has no times may have moved nothing.
      if (!operation->timed && model::is_prefetch(trace, *operation)) continue;
      costs.duration[node] = costs.slowed[node] =
          operation->timed ? operation->end - operation->start
                           : model::nominal_duration(*operation, costs.device);
    } else if (info.kind == NodeKind::issue) {
      Nanos& last =
          thread_time.try_emplace(call.thread, trace.calls[window.first_call].start).first->second;
      const bool only_waits = call.lazy_load || call.outcome == Outcome::not_ready;
      const Nanos taken = call.end - call.start - blocked[info.call - window.first_call];
      costs.duration[node] = std::max<Nanos>(call.start - last, 0) +
                             (only_waits ? std::min(taken, without_waiting) : taken);
      last = std::max(last, call.end);
    }
  }
  unshare_kernels(window, costs);
  return costs;
}

}  // namespace

CostModel CostModel::of(const Scope& scope) {
  return scope.policy.has_plan ? nominal_costs(scope.window) : measured_costs(scope.window);
}

}  // namespace overlab::analysis
