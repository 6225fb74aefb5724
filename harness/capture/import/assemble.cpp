#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "capture/import/api_names.h"
#include "capture/import/records.h"

namespace overlab::import {
namespace {

using Key = std::pair<Number, Number>;  ///< a process, and a number that is unique within it

template <class K>
Id number_in(std::map<K, Id>& ids, const K& key) {
  return ids.try_emplace(key, ids.size()).first->second;
}

template <class Row>
std::span<Row> rows_of(std::vector<Row>& rows, const CallRecord& call) {
  if (call.correlation <= 0) return {};
  const Key key(call.process, call.correlation);
  const auto key_of = [](const Row& row) { return call_key(row.place); };
  const auto first = std::ranges::lower_bound(rows, key, {}, key_of);
  return {first,
          std::find_if(first, rows.end(), [&](const Row& row) { return key_of(row) != key; })};
}

/// A call whose arguments the profile lacks adds no order: it becomes `other`, or a wait that
/// names nothing. Each record of an event gets an event of its own, so no wait seems empty merely
/// because its record came before the profile began.
class Assembler {
 public:
  explicit Assembler(Records records) : in_(std::move(records)), trace_(in_.trace) {}

  Trace finish() && {
    tidy(in_);
    for (const std::string& name : trace_.names) meanings_.push_back(meaning_of(name));
    learn_streams();
    for (const SyncRecord& sync : in_.syncs) {
      if (sync.record_stream == absent) continue;
      record_streams_[{sync.place.process, sync.record_correlation}] = sync.record_stream;
    }
    trace_.calls.reserve(in_.calls.size());
    trace_.operations.reserve(in_.operations.size());
    joined_.resize(in_.operations.size());
    for (const CallRecord& call : in_.calls) add_call(call);
    const std::size_t with_calls = trace_.operations.size();
    for (std::size_t index = 0; index < in_.operations.size(); ++index) {
      if (!joined_[index]) add_operation(in_.operations[index], nullptr);
    }
    mark_returns();
    add_ranges();
    state_limits(trace_.operations.size() - with_calls);
    return std::move(trace_);
  }

 private:
  struct Thread {
    Id device = 0;
    Id stream = none;  ///< the last that it submitted to
  };

  /// In the order of the profiler's numbers, which is the order in which reports list them.
  void learn_streams() {
    std::map<std::tuple<Number, Number, Number, Number>, const OperationRecord*> examples;
    for (const OperationRecord& operation : in_.operations) {
      const Place& place = operation.place;
      examples[{place.process, place.stream, operation.device, place.context}] = &operation;
    }
    for (const auto& [key, operation] : examples) learn_device(*operation);
  }

  void learn_device(const OperationRecord& operation) {
    const Id device = operation.device;
    context_devices_[{operation.place.process, operation.place.context}] = device;
    first_devices_.try_emplace({operation.place.process, operation.place.stream}, device);
    trace_.streams[stream(operation)].device = device;
    while (trace_.devices.size() <= device) {
      trace_.devices.push_back(in_.devices[trace_.devices.size()]);
    }
  }

  /// CUDA numbers streams within a process, but ROCm within a device.
  Id stream(const OperationRecord& operation) {
    const Place& place = operation.place;
    const bool first = first_devices_.at({place.process, place.stream}) == operation.device;
    return stream(place, first ? absent : operation.device);
  }

  Id stream(const Place& place, Number later_device = absent) {
    const Key key(place.process, place.stream);
    const Id id = number_in(streams_, std::pair(key, later_device));
    if (id == trace_.streams.size()) {
      const StreamRecord& known = in_.streams[key];
      trace_.streams.push_back({.kind = known.kind,
                                .process = number_in(processes_, place.process),
                                .device = device_of(place, 0),
                                .priority = known.priority,
                                .label = std::to_string(place.stream)});
    }
    return id;
  }

  /// A sync record's own device is wrong in some Nsight exports; its context is not.
  Id device_of(const Place& place, Id otherwise) const {
    const auto found = context_devices_.find({place.process, place.context});
    return place.context == absent || found == context_devices_.end() ? otherwise : found->second;
  }

  void add_call(const CallRecord& record) {
    const Meaning meaning = meanings_[record.name];
    Call call{.kind = meaning.kind,
              .memory = meaning.memory,
              .name = record.name,
              .site = record.site,
              .process = number_in(processes_, record.process),
              .thread = number_in(thread_ids_, Key(record.process, record.thread)),
              .start = record.start,
              .end = record.end};
    threads_.resize(thread_ids_.size());
    Thread& thread = threads_[call.thread];
    const auto operations = rows_of(in_.operations, record);
    const auto syncs = rows_of(in_.syncs, record);
    const SyncRecord sync = syncs.empty() ? SyncRecord{{record.process}} : syncs.front();
    call.device = thread.device = device_of(sync.place, thread.device);
    if (operations.empty()) {
      read_arguments(call, record, sync);
      read_result(call, record);
    } else {
      add_operations(call, operations);
      thread = {call.device, call.stream};
    }
    trace_.calls.push_back(call);
  }

  void add_operations(Call& call, std::span<const OperationRecord> records) {
    if (call.kind != CallKind::blocking_copy && call.kind != CallKind::graph_launch) {
      call.kind = CallKind::submit;
    }
    call.stream = stream(records.front());
    call.device = records.front().device;
    call.first_operation = trace_.operations.size();
    call.operation_count = records.size();
    std::map<Id, Id> tails;  // all that a profile shows of a graph's edges is each stream's order
    for (const OperationRecord& record : records) {
      joined_[&record - in_.operations.data()] = true;
      Operation& operation = add_operation(record, &call);
      Nanos& busy = busy_until_[{call.process, operation.device}];
      busy = std::max(busy, operation.end);
      if (call.kind != CallKind::graph_launch) continue;
      const auto tail = tails.find(operation.stream);
      if (tail != tails.end()) operation.after = {tail->second};
      tails[operation.stream] = trace_.operations.size() - 1;
    }
  }

  Operation& add_operation(const OperationRecord& record, const Call* call) {
    return trace_.operations.emplace_back(
        Operation{.kind = record.kind,
                  .host_memory = record.host_memory,
                  .timed = record.timed,
                  .narrow = record.narrow,
                  .name = record.name,
                  .call = call != nullptr ? static_cast<Id>(trace_.calls.size()) : none,
                  .site = call != nullptr ? call->site : none,
                  .stream = stream(record),
                  .device = static_cast<Id>(record.device),
                  .amount = record.bytes,
                  .start = record.start,
                  .end = record.end});
  }

  void read_arguments(Call& call, const CallRecord& record, const SyncRecord& sync) {
    using enum CallKind;
    const Id named_stream = sync.place.stream == absent ? none : stream(sync.place);
    switch (call.kind) {
      case event_record:
        return read_event_record(call, record, sync);
      case stream_wait:
        call.stream = named_stream;
        call.event = awaited_event(sync);
        if (call.stream != none && call.event != none) return;
        ++unknown_waits_;
        call.kind = other;
        return;
      case event_sync:
        call.event = awaited_event(sync);
        unknown_waits_ += call.event == none;
        return;
      case stream_sync:
        call.stream = named_stream != none ? named_stream : threads_[call.thread].stream;
        guessed_streams_ += named_stream == none;
        if (call.stream == none) call.kind = other;
        return;
      case event_query:
      case stream_query:
        call.event = call.kind == event_query ? awaited_event(sync) : none;
        call.stream = call.kind == stream_query ? named_stream : none;
        if (!record.result || (call.event == none && call.stream == none)) call.kind = other;
        return;
      case release:
        // The pointer is unknown. A release that returned with work still running freed nothing.
        call.size = busy_until_[{call.process, call.device}] <= call.end ? 1 : 0;
        return;
      case blocking_copy:
      case graph_launch:
        call.kind = other;
        return;
      default:
        return;
    }
  }

  void read_event_record(Call& call, const CallRecord& record, const SyncRecord& sync) {
    Place place = sync.place;
    const Key key(record.process, record.correlation);
    if (const auto told = record_streams_.find(key); told != record_streams_.end()) {
      place.stream = told->second;
    }
    if (place.stream == absent) {
      call.kind = CallKind::other;
      return;
    }
    call.stream = stream(place);
    call.event = number_in(events_by_record_, key);
    if (sync.event != absent) latest_records_[{record.process, sync.event}] = call.event;
  }

  Id awaited_event(const SyncRecord& sync) const {
    const bool by_record = sync.record_correlation != absent;
    const auto& events = by_record ? events_by_record_ : latest_records_;
    const auto found =
        events.find({sync.place.process, by_record ? sync.record_correlation : sync.event});
    return found == events.end() ? none : found->second;
  }

  /// Libraries probe with calls that may fail, so only failures that lose work or order count.
  void read_result(Call& call, const CallRecord& record) {
    const int code = record.result.value_or(0);
    if (code == 0) return;
    if (code == not_ready_code) {
      if (call.kind != CallKind::other) call.outcome = Outcome::not_ready;
      return;
    }
    const std::string_view name = trace_.name(call.name);
    if (meanings_[call.name].kind == CallKind::other && !contains(name, "Launch") &&
        !contains(name, "Memcpy") && !contains(name, "Memset")) {
      return;
    }
    call.outcome = Outcome::failed;
    call.error = in_.intern(error_name(code));
  }

  void mark_returns() {
    auto& calls = trace_.calls;
    for (auto call = calls.begin(); call != calls.end(); ++call) {
      const auto next = call + 1;
      if (next == calls.end() || next->start >= call->end) continue;
      call->returned_before =
          std::ranges::lower_bound(next, calls.end(), call->end, {}, &Call::start) - calls.begin();
    }
  }

  void add_ranges() {
    const auto call_at = [&](Nanos time) {
      const auto& calls = trace_.calls;
      return static_cast<Id>(std::ranges::lower_bound(calls, time, {}, &Call::start) -
                             calls.begin());
    };
    for (RangeRecord& record : in_.ranges) {
      NamedRange range{std::move(record.name), call_at(record.start), call_at(record.end)};
      if (range.first_call < range.end_call) trace_.ranges.push_back(std::move(range));
    }
  }

  void state_limits(std::size_t without_calls) {
    trace_.has_addresses = false;
    trace_.has_events = unknown_waits_ == 0 && !in_.syncs.empty();
    const auto state = [&](std::size_t count, std::string_view noun, std::string_view rest) {
      if (count > 0) trace_.limits.push_back(fmt::format("For {} {}", count_of(count, noun), rest));
    };
    state(unknown_waits_, "event wait",
          "the record is not in the trace, so that order is unknown.");
    state(guessed_streams_, "stream sync",
          "the stream is not in the trace; the one that its thread last used is assumed.");
    state(without_calls, "operation",
          "the call is not in the trace; such work counts in the figures and in no finding.");
  }

  Records in_;
  Trace& trace_;
  std::vector<Meaning> meanings_;  ///< by name
  std::vector<bool> joined_;       ///< by operation record
  std::vector<Thread> threads_;
  std::map<Number, Id> processes_;
  std::map<std::pair<Key, Number>, Id> streams_;
  std::map<Key, Id> thread_ids_, first_devices_, context_devices_, events_by_record_,
      latest_records_;
  std::map<Key, Number> record_streams_;
  std::map<std::pair<Id, Id>, Nanos> busy_until_;  ///< by process and device
  std::size_t unknown_waits_ = 0;
  std::size_t guessed_streams_ = 0;
};

}  // namespace

Trace assemble(Records records) { return Assembler(std::move(records)).finish(); }

}  // namespace overlab::import
