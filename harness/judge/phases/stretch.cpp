#include "judge/phases/stretch.h"

#include <utility>

#include "model/device.h"

namespace overlab::analysis {
namespace {

/// By call: what later work does to the bytes of its operations. The fields are Stretch's.
struct Fate {
  Id reads_results = 0, likely_reads_results = 0, reads_inputs = 0, overwrites_results = 0;
};

std::vector<Fate> fates_of(const Window& whole) {
  std::vector<Fate> fates(whole.end_call);
  for (const Need& need : whole.needs) {
    const Operation* first = whole.operation_of(need.first);
    const Operation* second = whole.operation_of(need.second);
    if (first == nullptr || second == nullptr || on_host(second->kind)) continue;
    Fate& fate = fates[first->call];
    if (first->kind == OperationKind::upload && need.flow) fate.reads_inputs = second->call;
    if (first->kind != OperationKind::kernel && first->kind != OperationKind::device_copy) continue;
    // A guessed kernel seems to read its own output, so a second launch of it shows nothing.
    if (need.flow && (need.certain || first->name != second->name)) {
      fate.likely_reads_results = second->call;
      if (need.certain) fate.reads_results = second->call;
    } else {
      fate.overwrites_results = second->call;
    }
  }
  return fates;
}

void keep_latest(Stretch& stretch, const auto& fate) {
  stretch.reads_results = std::max(stretch.reads_results, fate.reads_results);
  stretch.likely_reads_results = std::max(stretch.likely_reads_results, fate.likely_reads_results);
  stretch.reads_inputs = std::max(stretch.reads_inputs, fate.reads_inputs);
  stretch.overwrites_results = std::max(stretch.overwrites_results, fate.overwrites_results);
}

bool starts_a_branch(const Trace& trace, const Operation& operation) {
  const Call& call = trace.calls[operation.call];
  const auto id = static_cast<Id>(&operation - trace.operations.data());
  return call.kind == CallKind::graph_launch && id > call.first_operation &&
         std::ranges::count(operation.after, id - 1) == 0;
}

bool may_start_again(const Trace& trace, const Timers& timers, const Stretch& lap,
                     const Operation& next) {
  if (lap.operations() == 0) return false;
  const bool has_worked = lap.kernels + lap.downloads > 0;
  if (next.kind == OperationKind::upload) {
    return has_worked || (trace.has_addresses && lap.reads_inputs < next.call);
  }
  return next.kind == OperationKind::kernel && has_worked &&
         (lap.likely_reads_results < next.call ||
          are_timed_apart(timers, lap.last_work, next.call));
}

}  // namespace

Nanos duration_of(const Operation& operation) {
  return operation.timed ? operation.end - operation.start : model::nominal_duration(operation, {});
}

void Stretch::add(const Trace& trace, const Operation& operation) {
  first_call = std::min(first_call, operation.call);
  if (operation.kind == OperationKind::memset) return;
  first_work = std::min(first_work, operation.call);
  last_work = operation.call;
  duration += duration_of(operation);
  steps.insert(step_of(operation));
  streams.insert(operation.stream);
  branches |= starts_a_branch(trace, operation);
  if (operation.kind == OperationKind::kernel) {
    ++kernels;
    kernel_names.insert(operation.name);
  }
  if (!is_transfer(operation.kind)) return;

  queues_copies |= trace.calls[operation.call].kind != CallKind::blocking_copy;
  const bool placed = operation.accesses.size() == 2;
  if (operation.kind == OperationKind::download) {
    ++downloads;
    downloaded += operation.amount;
    if (placed) results.add(operation.accesses.back().extent());
    return;
  }
  ++uploads;
  uploaded += operation.amount;
  pins_sources |= operation.host_memory == Memory::pinned;
  if (placed) {
    sources.add(operation.accesses.front().extent());
    targets.add(operation.accesses.back().extent());
  }
  SourceState state = overlab::source_state(trace.calls[operation.call]);
  if (state == SourceState::updated) state = SourceState::changed;
  if (operation.amount >= least_data &&
      (source_state == SourceState::unknown || state == SourceState::changed)) {
    source_state = state;
  }
}

void Stretch::add(const Stretch& next) {
  if (next.last_work != none) last_work = next.last_work;
  uploads += next.uploads;
  kernels += next.kernels;
  downloads += next.downloads;
  uploaded += next.uploaded;
  downloaded += next.downloaded;
  duration += next.duration;
  steps.insert(next.steps.begin(), next.steps.end());
  streams.insert(next.streams.begin(), next.streams.end());
  branches |= next.branches;
  queues_copies |= next.queues_copies;
  pins_sources |= next.pins_sources;
  kernel_names.insert(next.kernel_names.begin(), next.kernel_names.end());
  sources.add(next.sources);
  results.add(next.results);
  targets.add(next.targets);
  keep_latest(*this, next);
}

bool are_timed_apart(const Timers& timers, Id last_work, Id next_work) {
  return timers.stops_within(last_work, next_work) && timers.starts_within(last_work, next_work);
}

void for_each_lap(const Window& whole, const Timers& timers,
                  const std::function<void(Stretch)>& visit) {
  const std::vector<Fate> fates = fates_of(whole);
  const Knowledge& knowledge = whole.observed_order;
  Stretch lap;
  Id last_known = none;   // the node that the host learns of last
  Id preparation = none;  // the call of a memset since the device fell idle
  for (Id node = 0; node < whole.size(); ++node) {
    const Operation* operation = whole.operation_of(node);
    if (operation == nullptr || on_host(operation->kind)) continue;
    const bool idle = last_known == none || knowledge.known_before(last_known, operation->call);
    if (operation->kind == OperationKind::memset) {
      if (idle) preparation = std::min(preparation, operation->call);
      continue;
    }
    if (idle && may_start_again(whole.trace, timers, lap, *operation))
      visit(std::exchange(lap, {}));
    lap.first_call = std::min(lap.first_call, std::exchange(preparation, none));
    lap.add(whole.trace, *operation);
    keep_latest(lap, fates[operation->call]);
    if (idle || knowledge.learnt_by(node) > knowledge.learnt_by(last_known)) last_known = node;
  }
  if (lap.first_work != none) visit(std::move(lap));
}

}  // namespace overlab::analysis
