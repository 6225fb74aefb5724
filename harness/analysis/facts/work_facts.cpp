#include <set>

#include "analysis/facts/definition.h"
#include "analysis/timeline.h"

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

Fact host_ordered_kernels(const Question& q) {
  const Window& window = q.round.window;
  const Precedence on_device(q.trace, window.graph, nullptr);
  const auto is_lab_kernel = [&](Id node) {
    return q.round.is_lab_work[node] && window.operation_of(node)->kind == OperationKind::kernel;
  };
  const std::vector<Id> waits = outline(window).host_waits;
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
      const Id wait = window.sure.learnt_by(source);
      const bool waited = consumed.insert(source).second &&
                          std::ranges::binary_search(waits, wait) &&
                          window.sure.known_before(source, window.graph.nodes[need.second].call);
      if (waited || !on_device.ordered(source, need.second)) {
        tally(fact, wait != none ? q.trace.calls[wait].site : window.site_of(need.second));
      }
    }
  }
  return fact;
}

Fact host_ordered_work(const Question& q) {
  const Window& window = q.round.window;
  const Precedence on_device(q.trace, window.graph, nullptr);
  const auto is_device_work = [&](Id node) {
    return q.round.is_lab_work[node] && !on_host(window.operation_of(node)->kind);
  };
  Fact fact;
  for (const Need& need : window.needs) {
    if (need.flow && need.met && is_device_work(need.first) && is_device_work(need.second) &&
        !on_device.ordered(need.first, need.second)) {
      const Id wait = window.sure.learnt_by(need.first);
      tally(fact, wait != none ? q.trace.calls[wait].site : window.site_of(need.second));
    }
  }
  return fact;
}

/// A piece this much smaller than its stage's largest does nothing to shorten a pipeline.
constexpr std::uint64_t token_ratio = 100;

Fact fewest_pieces(const Question& q) {
  const Window& window = q.round.window;
  const auto amount = [&](Id node) { return window.operation_of(node)->amount; };
  Fact fact;
  for (const auto& [stage, contribution] : q.round.stages) {
    if (stage.first != OperationKind::kernel && !is_transfer(stage.first)) continue;
    const Id largest = std::ranges::max(contribution.nodes, {}, amount);
    const auto count = static_cast<double>(std::ranges::count_if(contribution.nodes, [&](Id node) {
      return amount(node) * token_ratio >= amount(largest);
    }));
    if (fact.value == 0 || count < fact.value) fact = {count, window.site_of(largest)};
  }
  return fact;
}

Fact pieces(const Question& q) {
  Fact fact;
  for (const auto& [stage, contribution] : q.round.stages) {
    const auto count = static_cast<double>(contribution.nodes.size());
    if (stage.first == OperationKind::kernel && count > fact.value) {
      fact = {count, q.round.window.site_of(contribution.nodes.front())};
    }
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
      {{"model_overlap", "the overlap that the order allows on the model device"},
       [](Q q) { return Fact{q.model_overlap}; }},
      {{"launches", "launches of this lab kernel, in one run, that feed the output", "KERNEL"},
       [](Q q) {
         return count_work(q, [&](const Operation& work) {
           return work.declared && q.trace.name(work.name) == q.argument;
         });
       }},
  };
}

}  // namespace overlab::analysis
