// Facts about how the lab's work is put to the device: its streams' flags, priorities and graphs.
#include <fmt/core.h>

#include "judge/facts/definition.h"
#include "judge/lab/resources.h"

namespace overlab::analysis {
namespace {

bool is_kernel(const Operation& work) { return work.kind == OperationKind::kernel; }

bool is_the_kernel(const Question& q, const Operation& work) {
  return is_kernel(work) && q.trace.name(work.name) == q.argument;
}

Fact launches_without_priority(const Question& q) {
  int best_other = std::numeric_limits<int>::max();
  for (const Id id : q.scope.counted_operations()) {
    const Operation& work = q.trace.operations[id];
    if (is_kernel(work) && !is_the_kernel(q, work)) {
      best_other = std::min(best_other, q.trace.priority_of(work));
    }
  }
  Fact fact;
  for (const Id id : q.scope.counted_operations()) {
    const Operation& work = q.trace.operations[id];
    if (!is_the_kernel(q, work) || q.trace.priority_of(work) < best_other) continue;
    tally(fact, priority_site(q.trace, work));
    fact.detail = fmt::format("{} has priority {}, and the best of the other kernels has {}.",
                              q.argument, q.trace.priority_of(work), best_other);
  }
  return fact;
}

/// A priority chooses among kernels that are ready, so any order undoes it: for the kernel itself,
/// or for the copy that brings its result back.
Fact held_behind_kernels(const Question& q) {
  const Window& window = q.scope.window;
  std::vector<bool> urgent(window.size());
  std::vector<Id> others;
  Fact fact;
  for (Id node = 0; node < window.size(); ++node) {
    if (!q.scope.counts[node]) continue;
    const Operation& work = *window.operation_of(node);
    const auto reads_urgent = [&](const Need& need) { return need.flow && urgent[need.first]; };
    const auto precedes = [&](Id other) { return window.precedence.ordered(other, node); };
    urgent[node] =
        is_the_kernel(q, work) || std::ranges::any_of(window.needs_of(node), reads_urgent);
    if (!urgent[node] && is_kernel(work)) others.push_back(node);
    if (urgent[node] && std::ranges::any_of(others, precedes)) tally(fact, window.site_of(node));
  }
  return fact;
}

/// Over the whole process, since a solution may ask once and keep the answer for every job.
Fact priority_queries(const Question& q) {
  Fact fact;
  for (const Call& call : q.trace.calls) {
    if (q.trace.name(call.name) == "cudaDeviceGetStreamPriorityRange") tally(fact, call.site);
  }
  return fact;
}

Fact guessed_priority(const Question& q) {
  const Probe* probe = q.inquiry.run.probe(Probe::Kind::priority_range);
  Fact fact;
  if (probe != nullptr && probe->ran) {
    for (const Probe::Lapse& lapse : probe->lapses) {
      if (lapse.kernel == q.argument) fact = {1, lapse.site, lapse.detail};
    }
    return fact;
  }
  fact.lacks = Probe::Kind::priority_range;
  if (priority_queries(q).value > 0) return fact;
  for (const Id id : q.scope.counted_operations()) {
    const Operation& work = q.trace.operations[id];
    if (is_the_kernel(q, work)) fact = {1, priority_site(q.trace, work), "", fact.lacks};
  }
  return fact;
}

Fact work_outside_graphs(const Question& q) {
  return count_work(q, [&](const Operation& work) {
    return work.stream != none && q.trace.calls[work.call].kind != CallKind::graph_launch;
  });
}

Fact blocking_stream_operations(const Question& q) {
  return count_work(q, [&](const Operation& work) {
    return work.stream != none && q.trace.streams[work.stream].kind != StreamKind::non_blocking;
  });
}

}  // namespace

std::vector<Definition> device_facts() {
  return {
      {{"launches_without_priority",
        "launches of this kernel whose stream does not outrank those of all other lab kernels",
        "KERNEL"},
       launches_without_priority},
      {{"held_behind_kernels",
        "launches of this kernel, and work on their results, that must follow another lab kernel",
        "KERNEL"},
       held_behind_kernels},
      {{"guessed_priority",
        "1 if this kernel's priority stays the same on a device with other ones", "KERNEL"},
       guessed_priority},
      {{"priority_queries", "times that the solution asks for the range of stream priorities"},
       priority_queries},
      {{"work_outside_graphs", "the lab's operations that no graph launch submits"},
       work_outside_graphs},
      {{"blocking_stream_operations", "the lab's operations on streams that are not non-blocking"},
       blocking_stream_operations},
  };
}

}  // namespace overlab::analysis
