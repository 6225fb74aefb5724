#include <algorithm>
#include <limits>

#include "capture/import/records.h"

namespace overlab::import {
namespace {

// Nearly two weeks. A time this far from the middle of a trace comes from a broken clock.
constexpr Nanos farthest = Nanos{1} << 50;
constexpr Number most_devices = 1024;
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 50;

/// Of the records that do not start at 0.
struct Starts {
  Nanos first = 0;
  Nanos middle = 0;
};

Starts starts_of(const Records& records) {
  std::vector<Nanos> starts;
  const auto gather = [&](const auto& rows) {
    for (const auto& row : rows) {
      if (row.start != 0) starts.push_back(row.start);
    }
  };
  gather(records.calls);
  gather(records.operations);
  if (starts.empty()) return {};
  const auto middle = starts.begin() + std::ssize(starts) / 2;
  std::ranges::nth_element(starts, middle);
  return {std::ranges::min(starts), *middle};
}

/// A call without its times has no place in the order, and goes. An operation still counts.
void settle_times(Records& records) {
  const Starts starts = starts_of(records);
  // A clock may begin at 0, but then the other records follow soon.
  const bool zero_is_missing =
      starts.first > 1000 * millisecond && starts.first > starts.middle / 2;
  const auto is_wild = [&](const auto& row) {
    return std::abs(row.start - starts.middle) >= farthest || row.end - row.start >= farthest ||
           (row.start == 0 && zero_is_missing);
  };
  records.trace.dropped_records += std::erase_if(records.calls, is_wild);
  std::erase_if(records.ranges, is_wild);
  std::vector<Migration>& migrations = records.trace.migrations;
  records.trace.dropped_records += std::erase_if(migrations, [&](const Migration& migration) {
    return is_wild(migration) || migration.device >= most_devices || migration.bytes > most_bytes;
  });
  Nanos first = latest_time;
  for (const Migration& migration : migrations) first = std::min(first, migration.start);
  for (const CallRecord& call : records.calls) first = std::min(first, call.start);
  for (OperationRecord& operation : records.operations) {
    // CUPTI gives 0 for both when it could not time a record.
    operation.timed = !is_wild(operation) && operation.end >= operation.start &&
                      (operation.start != 0 || operation.end != 0);
    if (operation.timed) first = std::min(first, operation.start);
    records.trace.dropped_records += !operation.timed;
  }
  const auto shift = [&](auto& row) {
    row.end = std::max(row.start, row.end) - first;
    row.start -= first;
  };
  std::ranges::for_each(records.calls, shift);
  std::ranges::for_each(records.ranges, shift);
  std::ranges::for_each(migrations, shift);
  for (OperationRecord& operation : records.operations) {
    if (!operation.timed) operation.start = operation.end = first;
    shift(operation);
  }
}

void sort_by(auto& rows, auto key) {
  if (!std::ranges::is_sorted(rows, {}, key)) std::ranges::sort(rows, {}, key);
}

/// A driver call that the runtime makes has the runtime call's correlation number.
void drop_nested_calls(std::vector<CallRecord>& calls) {
  sort_by(calls, [](const CallRecord& call) {
    return std::tuple(call.process, call.correlation, call.start, -call.end);
  });
  const auto same_call = [](const CallRecord& a, const CallRecord& b) {
    return a.correlation > 0 && a.correlation == b.correlation && a.process == b.process;
  };
  calls.erase(std::unique(calls.begin(), calls.end(), same_call), calls.end());
}

constexpr Number shared = std::numeric_limits<Number>::min();

/// By correlation number: the process that made such a call, or `shared`.
std::unordered_map<Number, Number> owners_of(const std::vector<CallRecord>& calls) {
  std::unordered_map<Number, Number> owners;
  for (const CallRecord& call : calls) {
    const auto [owner, added] = owners.try_emplace(call.correlation, call.process);
    if (!added) owner->second = shared;
  }
  return owners;
}

/// Gives a record that names no process to the one that made a call of its number. Where several
/// did, it is joined to none: a guess would blame one rank's wait for another's work.
/// The calls are in the order of their processes.
void find_processes(Records& records) {
  const std::vector<CallRecord>& calls = records.calls;
  if (calls.empty()) return;
  const bool several = calls.front().process != calls.back().process;
  std::unordered_map<Number, Number> owners;
  bool clash = false;
  const auto find_process = [&](Place& place) {
    if (place.process != absent) return;
    if (!several) {
      place.process = calls.front().process;
      return;
    }
    if (owners.empty()) owners = owners_of(calls);
    const auto owner = owners.find(place.correlation);
    if (place.correlation <= 0 || owner == owners.end()) return;
    clash = clash || owner->second == shared;
    if (owner->second != shared) place.process = owner->second;
  };
  for (OperationRecord& operation : records.operations) find_process(operation.place);
  for (SyncRecord& sync : records.syncs) find_process(sync.place);
  if (clash) {
    records.trace.limits.emplace_back(
        "It merges several processes, and does not say whose each operation is. For findings, "
        "analyze each process's own file.");
  }
}

}  // namespace

void tidy(Records& records) {
  records.trace.dropped_records +=
      std::erase_if(records.operations, [](const OperationRecord& operation) {
        return operation.device < 0 || operation.device >= most_devices ||
               operation.bytes > most_bytes;
      });
  settle_times(records);
  drop_nested_calls(records.calls);
  find_processes(records);
  sort_by(records.calls, [](const CallRecord& call) {
    return std::tuple(call.start, call.process, call.correlation);
  });
  sort_by(records.operations, [](const OperationRecord& operation) {
    return std::pair(call_key(operation.place), operation.start);
  });
  sort_by(records.syncs, [](const SyncRecord& sync) { return call_key(sync.place); });
}

}  // namespace overlab::import
