#include "import/tidy.h"

#include <algorithm>

namespace overlab::import {
namespace {

// Some weeks. A record that CUPTI could not time says 0, which by a wall clock is decades ago.
constexpr Nanos longest_trace = Nanos{1} << 51;
constexpr Number most_devices = 1024;
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 50;

void settle_times(Records& records) {
  const auto each_table = [&](auto visit) {
    visit(records.calls);
    visit(records.operations);
  };
  Nanos last = -latest_time;
  each_table([&](const auto& rows) {
    for (const auto& row : rows) last = std::max(last, row.start);
  });
  Nanos first = last;
  each_table([&](auto& rows) {
    records.trace.dropped_records += std::erase_if(rows, [&](const auto& row) {
      return last - row.start >= longest_trace || row.end - row.start >= longest_trace;
    });
    for (const auto& row : rows) first = std::min(first, row.start);
  });
  each_table([&](auto& rows) {
    for (auto& row : rows) {
      row.end = std::max(row.start, row.end) - first;
      row.start -= first;
    }
  });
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

}  // namespace

void tidy(Records& records) {
  records.trace.dropped_records +=
      std::erase_if(records.operations, [](const OperationRecord& operation) {
        return operation.device < 0 || operation.device >= most_devices ||
               operation.bytes > most_bytes;
      });
  settle_times(records);
  drop_nested_calls(records.calls);
  sort_by(records.calls, [](const CallRecord& call) {
    return std::tuple(call.start, call.process, call.correlation);
  });
  sort_by(records.operations, [](const OperationRecord& operation) {
    return std::pair(call_key(operation.place), operation.start);
  });
  sort_by(records.syncs, [](const SyncRecord& sync) { return call_key(sync.place); });
}

}  // namespace overlab::import
