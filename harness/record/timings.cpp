#include "record/timings.h"

#include <algorithm>

#include "record/inference.h"

namespace overlab::record {
namespace {

std::size_t hash_of(std::string_view symbol) {
  return symbol.empty() ? 0 : std::hash<std::string_view>()(symbol);
}

bool same_kind(const Operation& operation, const Timing& timing) {
  switch (timing.kind) {
    case Timing::Kind::kernel:
      return operation.kind == OperationKind::kernel;
    case Timing::Kind::memset:
      return operation.kind == OperationKind::memset;
    default:
      return is_transfer(operation.kind) || operation.kind == OperationKind::device_copy ||
             operation.kind == OperationKind::host_copy;
  }
}

}  // namespace

void Timings::expect(std::uint32_t correlation, Recorder::State::Result result,
                     std::string_view symbol) {
  if (result.call == none || state_.trace.calls[result.call].operation_count == 0) return;
  expected_[correlation] = {std::move(result), hash_of(symbol)};
}

void Timings::apply(std::vector<Timing> batch) {
  for (const Timing& timing : early_) place(timing);
  // Operations that cannot be told apart are taken to have run in their order.
  std::stable_sort(batch.begin(), batch.end(),
                   [](const Timing& a, const Timing& b) { return a.start < b.start; });
  early_.clear();
  for (const Timing& timing : batch) {
    if (!place(timing)) early_.push_back(timing);
  }
}

bool Timings::place(const Timing& timing) {
  const auto found = expected_.find(timing.correlation);
  if (found == expected_.end()) return false;
  const Expected& expected = found->second;
  const Id id =
      expected.result.launched ? find_in_graph(expected, timing) : find_in_call(expected, timing);
  if (id == none) return true;

  // One copy can come as several records.
  Operation& operation = state_.trace.operations[id];
  operation.start = operation.timed ? std::min(operation.start, timing.start) : timing.start;
  operation.end = operation.timed ? std::max(operation.end, timing.end) : timing.end;
  operation.timed = true;
  if (operation.kind == OperationKind::kernel && operation.name == none) {
    operation.name = state_.rows.name(kernel_name(timing.symbol));
  }
  state_.rows.changed(none, id);
  return true;
}

Id Timings::find_in_call(const Expected& expected, const Timing& timing) const {
  // What a hook launches from inside a call can bear that call's correlation.
  if (expected.symbol_hash != 0 && expected.symbol_hash != hash_of(timing.symbol)) return none;
  const Call& call = state_.trace.calls[expected.result.call];
  Id id = call.first_operation;
  const Id last = id + call.operation_count - 1;
  while (id < last && state_.trace.operations[id].timed) ++id;
  return same_kind(state_.trace.operations[id], timing) ? id : none;
}

Id Timings::find_in_graph(const Expected& expected, const Timing& timing) {
  if (timing.node == 0) return none;
  const FlatGraph& graph = *expected.result.launched;
  if (indexed_ != &graph) {
    indexed_ = &graph;
    by_tag_.clear();
    for (Id index = 0; index < graph.tags.size(); ++index)
      by_tag_.emplace(graph.tags[index], index);
  }
  const Id first = state_.trace.calls[expected.result.call].first_operation;
  const std::vector<Operation>& operations = state_.trace.operations;

  // A graph that is embedded twice bears each tag twice.
  Id best = none;
  const auto [begin, end] = by_tag_.equal_range(timing.node);
  for (auto tagged = begin; tagged != end; ++tagged) {
    const Id id = first + tagged->second;
    if (best == none ||
        std::pair(operations[id].timed, id) < std::pair(operations[best].timed, best)) {
      best = id;
    }
  }
  if (best != none) return best;

  for (Id id = first; id < first + graph.tags.size(); ++id) {
    const Operation& operation = operations[id];
    if (operation.timed || !same_kind(operation, timing)) continue;
    if (operation.kind == OperationKind::kernel || operation.amount == timing.bytes) return id;
  }
  return none;
}

}  // namespace overlab::record
