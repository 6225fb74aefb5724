#include "capture/record/timings.h"

#include <algorithm>
#include <optional>
#include <span>

#include "capture/host/pages.h"
#include "capture/record/inference.h"
#include "model/managed.h"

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

/// Where the first `count` neighbours begin that have no times and move this many bytes.
std::optional<std::size_t> find_run(std::span<const Operation> copies, std::size_t count,
                                    std::uint64_t bytes) {
  std::size_t first = 0;
  std::uint64_t sum = 0;
  for (std::size_t last = 0; last < copies.size(); ++last) {
    if (copies[last].timed) {
      first = last + 1;
      sum = 0;
      continue;
    }
    sum += copies[last].amount;
    if (last - first == count) sum -= copies[first++].amount;
    if (last - first + 1 == count && sum == bytes) return first;
  }
  return std::nullopt;
}

}  // namespace

void Timings::expect(std::uint32_t correlation, Recorder::State::Result result,
                     std::string_view symbol) {
  if (result.call == none || state_.trace.calls[result.call].operation_count == 0) return;
  const Id id = state_.trace.calls[result.call].first_operation;
  const Operation& operation = state_.trace.operations[id];
  if (const ByteRange range = model::prefetch_range(state_.trace, operation); range.size() > 0) {
    prefetches_[operation.kind == OperationKind::upload ? 1 : 0].visit(
        range, [&](ByteRange, std::vector<Id>& ids) { ids.push_back(id); });
    return;
  }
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

void Timings::apply_migrations(std::vector<PagesMoved> batch) {
  std::ranges::stable_sort(batch, {}, [](const PagesMoved& one) { return one.migration.start; });
  for (const PagesMoved& moved : batch) {
    if (!place(moved)) state_.trace.migrations.push_back(moved.migration);
  }
}

/// The record names no call, so it goes to the last prefetch of its bytes that had been asked for.
/// A prefetch moves whole pages, so only the middle of a record is sure to lie in its range.
bool Timings::place(const PagesMoved& moved) {
  const Migration& pages = moved.migration;
  if (!pages.prefetched) return false;
  Trace& trace = state_.trace;
  const std::vector<Id>& ids =
      prefetches_[pages.to_device ? 1 : 0].at(moved.address + pages.bytes / 2).second;
  const auto later = std::ranges::partition_point(
      ids, [&](Id id) { return trace.calls[trace.operations[id].call].start <= pages.start; });
  if (later == ids.begin()) return false;

  Operation& prefetch = trace.operations[later[-1]];
  // More than its range holds: the records so far were an earlier prefetch's.
  const ByteRange range = host::pages_of(model::prefetch_range(trace, prefetch));
  if (prefetch.amount + pages.bytes > range.size()) prefetch.timed = false;
  prefetch.amount = (prefetch.timed ? prefetch.amount : 0) + pages.bytes;
  give_times(later[-1], pages.start, pages.end);
  return true;
}

bool Timings::place(const Timing& timing) {
  const auto found = expected_.find(timing.correlation);
  if (found == expected_.end()) return false;
  Expected& expected = found->second;
  const Call& call = state_.trace.calls[expected.result.call];
  if (state_.trace.operations[call.first_operation].source_order != SourceOrder::unbatched) {
    if (timing.kind == Timing::Kind::copy) place_in_batch(expected, timing);
    return true;
  }
  const Id id =
      expected.result.launched ? find_in_graph(expected, timing) : find_in_call(expected, timing);
  if (id == none) return true;

  Operation& operation = state_.trace.operations[id];
  if (operation.kind == OperationKind::kernel && operation.name == none) {
    operation.name = state_.rows.name(kernel_name(timing.symbol));
  }
  give_times(id, timing.start, timing.end);
  return true;
}

void Timings::place_in_batch(Expected& expected, const Timing& timing) {
  const Call& call = state_.trace.calls[expected.result.call];
  const auto copies =
      std::span(state_.trace.operations).subspan(call.first_operation, call.operation_count);
  Id& done = expected.timed_copies;
  while (done + 1 < copies.size() && copies[done].timed) ++done;

  // An array's copy is counted in elements, so its bytes fit no run; it is the next in order.
  const std::size_t first =
      done + find_run(copies.subspan(done), timing.copies, timing.bytes).value_or(0);
  const auto run =
      copies.subspan(first, std::min<std::size_t>(timing.copies, copies.size() - first));
  if (run.size() > 1) {
    state_.rows.add_limit(
        "Some copies of a batch were timed together, and share that time by their bytes.");
  }

  double bytes = 0;
  for (const Operation& copy : run) bytes += static_cast<double>(copy.amount);
  const auto time_after = [&](double moved) {
    return timing.start +
           static_cast<Nanos>(static_cast<double>(timing.end - timing.start) * (moved / bytes));
  };
  double moved = 0;
  for (Id index = 0; index < run.size(); ++index) {
    const Nanos start = time_after(moved);
    moved += static_cast<double>(run[index].amount);
    give_times(call.first_operation + first + index, start, time_after(moved));
  }
}

void Timings::give_times(Id id, Nanos start, Nanos end) {
  // One copy can come as several records.
  Operation& operation = state_.trace.operations[id];
  operation.start = operation.timed ? std::min(operation.start, start) : start;
  operation.end = operation.timed ? std::max(operation.end, end) : end;
  operation.timed = true;
  state_.rows.changed(none, id);
}

Id Timings::find_in_call(const Expected& expected, const Timing& timing) const {
  // What a hook launches from inside a call can bear that call's correlation.
  if (expected.symbol_hash != 0 && expected.symbol_hash != hash_of(timing.symbol)) return none;
  const Call& call = state_.trace.calls[expected.result.call];
  const Id id = call.first_operation;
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
