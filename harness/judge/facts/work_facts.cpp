#include <fmt/core.h>

#include <set>

#include "judge/cost/pricing.h"
#include "judge/cost/replay.h"
#include "judge/facts/definition.h"
#include "judge/findings.h"
#include "judge/lab/own_waits.h"
#include "judge/lab/resources.h"
#include "judge/rules/rules.h"
#include "judge/timeline.h"
#include "model/calls.h"

namespace overlab::analysis {
namespace {

Fact count_distinct(const Question& q, Id Operation::*field) {
  std::set<Id> seen = {none};
  return count_work(q, [&](const Operation& work) { return seen.insert(work.*field).second; });
}

Fact mixed_streams(const Question& q) {
  std::map<Id, OperationKind> first_kind;
  std::set<Id> mixed = {none};
  return count_work(q, [&](const Operation& work) {
    return first_kind.try_emplace(work.stream, work.kind).first->second != work.kind &&
           mixed.insert(work.stream).second;
  });
}

/// Counts work that the host holds back, at the wait if there is one.
void tally_wait(Fact& fact, const Window& window, Id wait, Id held_back) {
  if (wait == none) return tally(fact, window.site_of(held_back));
  if (fact.value == 0) fact.detail = own_wait_detail(window.trace, window.trace.calls[wait]);
  tally(fact, window.trace.calls[wait].site);
}

Fact host_ordered_kernels(const Question& q) {
  const Window& window = q.scope.window;
  const Precedence on_device(q.trace, window.graph, nullptr);
  const auto is_lab_kernel = [&](Id node) {
    return q.scope.counts[node] && window.operation_of(node)->kind == OperationKind::kernel;
  };
  const std::vector<Id> waits = outline(q.scope).host_waits;
  std::set<Id> consumed;
  Fact fact;
  for (const Need& need : window.needs) {
    if (!need.flow || !need.met || !is_lab_kernel(need.second)) continue;
    // The kernel's input may have been copied on its way from the kernel that made it.
    std::vector<Id> sources = {need.first};
    while (!sources.empty()) {
      const Id source = sources.back();
      sources.pop_back();
      if (!is_lab_kernel(source)) {
        for (const Need& earlier : window.needs_of(source)) {
          if (earlier.flow && earlier.met) sources.push_back(earlier.first);
        }
        continue;
      }
      // A wait before the first consumer is at fault even if an event orders the two as well.
      const Id wait = wait_for(window, source);
      const bool waited =
          consumed.insert(source).second && std::ranges::binary_search(waits, wait) &&
          window.observed_order.known_before(source, window.graph.nodes[need.second].call) &&
          wait < window.graph.nodes[need.second].call;
      if (waited || !on_device.ordered(source, need.second)) {
        tally_wait(fact, window, wait, need.second);
      }
    }
  }
  return fact;
}

Fact host_ordered_work(const Question& q) {
  const Window& window = q.scope.window;
  const Precedence on_device(q.trace, window.graph, nullptr);
  const auto is_device_work = [&](Id node) {
    return q.scope.counts[node] && !on_host(window.operation_of(node)->kind);
  };
  Fact fact;
  for (const Need& need : window.needs) {
    if (need.flow && need.met && is_device_work(need.first) && is_device_work(need.second) &&
        !on_device.ordered(need.first, need.second)) {
      tally_wait(fact, window, wait_for(window, need.first), need.second);
    }
  }
  return fact;
}

/// A piece this much smaller than its stage's largest does nothing to shorten a pipeline.
constexpr std::uint64_t token_ratio = 100;

/// The nodes that count, by stage. With no plan, each kernel is a stage.
std::map<Stage, std::vector<Id>> pieces_by_stage(const Scope& scope) {
  std::map<Stage, std::vector<Id>> pieces;
  for (Id node = 0; node < scope.window.size(); ++node) {
    if (!scope.counts[node]) continue;
    const Operation& work = *scope.window.operation_of(node);
    Stage stage = stage_of(scope.trace, work);
    if (!scope.policy.has_plan) stage.second = scope.trace.name(work.name);
    pieces[stage].push_back(node);
  }
  return pieces;
}

Fact fewest_pieces(const Question& q) {
  const Window& window = q.scope.window;
  const auto amount = [&](Id node) { return window.operation_of(node)->amount; };
  Fact fact;
  for (const auto& [stage, nodes] : pieces_by_stage(q.scope)) {
    if (stage.first != OperationKind::kernel && !is_transfer(stage.first)) continue;
    const Id largest = std::ranges::max(nodes, {}, amount);
    const auto count = static_cast<double>(std::ranges::count_if(
        nodes, [&](Id node) { return amount(node) * token_ratio >= amount(largest); }));
    if (fact.value == 0 || count < fact.value) fact = {count, window.site_of(largest)};
  }
  return fact;
}

Fact pieces(const Question& q) {
  Fact fact;
  for (const auto& [stage, nodes] : pieces_by_stage(q.scope)) {
    const auto count = static_cast<double>(nodes.size());
    if (stage.first == OperationKind::kernel && count > fact.value) {
      fact = {count, q.scope.window.site_of(nodes.front())};
    }
  }
  return fact;
}

/// The round's pieces as a plan, each right after what it reads and with no other order.
std::vector<PlanStep> plan_of_pieces(const Scope& round) {
  const Window& window = round.window;
  std::vector<bool> is_read(window.size());
  for (const Need& need : window.needs) {
    if (need.flow && round.counts[need.second]) is_read[need.first] = true;
  }
  std::vector<PlanStep> plan;
  std::vector<Id> steps(window.size(), none);
  for (Id last = 0; last < window.size(); ++last) {
    if (!round.counts[last] || is_read[last]) continue;
    for (std::vector<Id> open = {last}; !open.empty();) {
      const Id node = open.back();
      std::vector<Id> after;
      for (const Need& need : window.needs_of(node)) {
        if (!need.flow || !round.counts[need.first]) continue;
        after.push_back(steps[need.first]);
        if (after.back() != none) continue;
        open.push_back(need.first);
        break;
      }
      if (open.back() != node) continue;
      open.pop_back();
      const Operation& work = *window.operation_of(node);
      steps[node] = plan.size();
      plan.push_back({work.kind, "", work.amount, work.nominal, work.narrow, work.device, after});
    }
  }
  return plan;
}

Fact time_of_pieces(const Question& q) {
  const Fact count = pieces(q);
  Fact fact{to_ms(submitted_span(plan_of_pieces(q.scope))), count.site};
  if (const auto good = good_pieces(q.scope.job)) {
    fact.detail = fmt::format(
        "The kernel is launched {}. From {} to {} equal pieces, in every stage, come near the "
        "best.",
        times(static_cast<std::uint64_t>(count.value)), good->first, good->second);
  }
  return fact;
}

Fact remote_kernels(const Question& q) {
  Fact fact;
  std::map<const Call*, Id> homes;  // of managed memory: the first device that works on it
  for (const Id id : q.scope.counted_operations()) {
    const Operation& work = q.trace.operations[id];
    if (work.kind != OperationKind::kernel) continue;
    const Call* remote = remote_allocation(q.trace, work);
    Id home = remote != nullptr ? remote->device : none;
    for (const Access& access : work.accesses) {
      if (remote != nullptr || access.memory != Memory::managed) continue;
      const Call* allocation = model::lifetime_of(q.trace, work.call, access.address).allocation;
      home = homes.try_emplace(allocation, work.device).first->second;
      if (home != work.device) remote = allocation;
    }
    if (remote == nullptr) continue;
    if (fact.value == 0) {
      fact.detail =
          fmt::format("It {} device {}, and {} runs on device {}.",
                      remote->memory == Memory::managed ? "is managed, and in use on" : "is on",
                      home, q.trace.name(work.name), work.device);
    }
    tally(fact, remote->site);
  }
  return fact;
}

}  // namespace

std::vector<Definition> work_facts() {
  using Q = const Question&;
  return {
      {{"mixed_streams", "streams with more than one of the lab's uploads, kernels and downloads"},
       mixed_streams},
      {{"host_ordered_kernels", "kernels held back by a host wait for a kernel they need"},
       host_ordered_kernels},
      {{"host_ordered_work", "the lab's operations that only a host wait keeps after their input"},
       host_ordered_work},
      {{"streams_used", "streams that the lab's work runs on"},
       [](Q q) { return count_distinct(q, &Operation::stream); }},
      {{"null_stream_operations", "the lab's operations on the null stream"},
       [](Q q) {
         return count_work(q, [&](const Operation& work) {
           return work.stream != none && q.trace.streams[work.stream].kind == StreamKind::legacy;
         });
       }},
      {{"managed_copies", "the lab's uploads and downloads whose host memory is managed"},
       [](Q q) {
         return count_work(q, [](const Operation& work) {
           return is_transfer(work.kind) && work.host_memory == Memory::managed;
         });
       }},
      {{"devices_used", "devices that the lab's work runs on"},
       [](Q q) { return count_distinct(q, &Operation::device); }},
      {{"pieces", "launches of the lab's most launched kernel in one run"}, pieces},
      {{"fewest_pieces", "pieces of the stage that is cut into the fewest, leaving out tiny ones"},
       fewest_pieces},
      {{"time_of_pieces",
        "the model's milliseconds for the work as it is cut, whatever its streams and its order"},
       time_of_pieces},
      {{"remote_kernels", "the lab's kernels that work on another device's memory"},
       remote_kernels},
      {{"model_overlap", "the overlap that the order allows on the model device"},
       [](Q q) {
         return Fact{q.scope.policy.has_plan && is_sound(q.scope) ? model_overlap(q.scope) : 0};
       }},
      {{"model_ms", "the milliseconds that the lab's work takes on the model device"},
       [](Q q) { return Fact{to_ms(Replay(q.scope, Findings(q.trace)).whole_span())}; }},
      {{"launches", "launches of this lab kernel, in one run, that feed the output", "KERNEL"},
       [](Q q) { return count_work(q, [&](const Operation& work) { return q.names(work); }); }},
  };
}

}  // namespace overlab::analysis
