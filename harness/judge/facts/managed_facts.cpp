#include "judge/facts/managed_facts.h"

#include <utility>

#include "judge/facts/definition.h"
#include "model/calls.h"
#include "model/managed.h"
#include "model/range_map.h"

namespace overlab::analysis {
namespace {

constexpr ByteRange every_address{0, std::uint64_t{1} << 63};

void add_bytes(Fact& fact, std::uint64_t bytes, Id site) {
  if (fact.value == 0) fact.site = site;
  fact.value += static_cast<double>(bytes);
}

/// It is shown where the first memory that the kernels touch was allocated.
Fact managed_bytes(const Question& q) {
  Fact fact;
  model::RangeMap<bool> seen;
  const auto count = [&](ByteRange run, bool& was_seen) {
    if (!std::exchange(was_seen, true)) fact.value += static_cast<double>(run.size());
  };
  const Operation* first = nullptr;
  for (const Id id : q.scope.counted_operations()) {
    const Operation& kernel = q.trace.operations[id];
    if (kernel.kind != OperationKind::kernel || kernel.accesses.empty()) continue;
    if (first == nullptr) first = &kernel;
    for (const Access& access : kernel.accesses) {
      model::for_each_managed_range(access, [&](ByteRange range) { seen.visit(range, count); });
    }
  }
  if (first == nullptr) return fact;
  const Call* made =
      model::lifetime_of(q.trace, first->call, first->accesses[0].address).allocation;
  fact.site = made != nullptr ? made->site : first->site;
  return fact;
}

Fact prefetched_bytes(const Question& q) {
  Fact fact;
  for (const Id id : q.scope.counted_operations()) {
    const Operation& operation = q.trace.operations[id];
    if (operation.kind == OperationKind::kernel && fact.site == none) fact.site = operation.site;
    if (operation.kind == OperationKind::upload && model::is_prefetch(q.trace, operation)) {
      add_bytes(fact, operation.amount, operation.site);
    }
  }
  return fact;
}

/// Managed bytes that a kernel has written. Both are nodes.
struct ManagedResult {
  Id writer = none;
  Id last_prefetch = none;  ///< since then
};

/// What later work reads was not meant for the host.
model::RangeMap<ManagedResult> managed_results(const Scope& scope) {
  model::RangeMap<ManagedResult> results;
  for (Id node = 0; node < scope.window.size(); ++node) {
    const Operation* operation = scope.window.operation_of(node);
    if (operation == nullptr) continue;
    if (model::is_prefetch(scope.trace, *operation)) {
      results.visit(model::prefetch_range(scope.trace, *operation),
                    [&](ByteRange, ManagedResult& result) { result.last_prefetch = node; });
    }
    if (!scope.counts[node]) continue;
    for (const bool writes : {false, true}) {
      const ManagedResult result{writes && operation->kind == OperationKind::kernel ? node : none};
      for (const Access& access : operation->accesses) {
        if (access.writes() != writes) continue;
        model::for_each_managed_range(access, [&](ByteRange run) { results.assign(run, result); });
      }
    }
  }
  return results;
}

}  // namespace

Fact unfetched_results(const Scope& scope) {
  const Window& window = scope.window;
  Fact fact;
  managed_results(scope).visit(every_address, [&](ByteRange run, ManagedResult result) {
    if (result.writer == none) return;
    if (const Id prefetch = result.last_prefetch; prefetch != none) {
      if (window.operation_of(prefetch)->kind == OperationKind::upload) {
        fact.detail =
            "The last prefetch of them is to the device: it names more than its own part.";
      } else if (!window.precedence.ordered(result.writer, prefetch)) {
        fact.detail = "Nothing keeps their prefetch to the host behind the kernel.";
      } else {
        return;
      }
    }
    add_bytes(fact, run.size(), window.site_of(result.writer));
  });
  return fact;
}

Fact kernel_faults(const Scope& scope) {
  Fact fact;
  std::uint64_t most = 0;
  Id last_call = none;
  for (const Id id : scope.counted_operations()) {
    const Operation& kernel = scope.trace.operations[id];
    if (kernel.kind != OperationKind::kernel ||
        std::exchange(last_call, kernel.call) == kernel.call)
      continue;
    const std::uint64_t bytes = model::faulted_bytes(scope.trace.calls[kernel.call]);
    fact.value += static_cast<double>(bytes);
    if (bytes > most) std::tie(most, fact.site) = std::pair(bytes, kernel.site);
  }
  return fact;
}

std::vector<Definition> managed_facts() {
  return {
      {{"managed_bytes", "the managed memory that kernels touch"}, managed_bytes},
      {{"faulted_bytes", "managed bytes that a whole program's kernels bring over by faults"},
       [](const Question& q) { return kernel_faults(q.scope); }},
      {{"prefetched_bytes", "managed bytes that a whole program's prefetches move to the device"},
       prefetched_bytes},
      {{"unfetched_bytes",
        "a whole program's managed results with no prefetch to the host behind their kernel"},
       [](const Question& q) { return unfetched_results(q.scope); }},
  };
}

}  // namespace overlab::analysis
