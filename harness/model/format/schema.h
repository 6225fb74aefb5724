#pragma once

#include <array>
#include <type_traits>

#include "model/format/rows.h"
#include "model/trace/trace.h"

// Every field and enumerator of the trace file, named once for both writing and reading.
//
// The big tables are stored as rows: arrays of the fields in the order given here, with the
// enumerators as numbers and trailing defaults left off. So add a field or an enumerator only at
// the end of its list; any other change needs a new `trace_format`.
namespace overlab::schema {

template <class T>
using Of = std::type_identity<T>;

template <class T>
inline constexpr bool is_row =
    std::is_same_v<T, Call> || std::is_same_v<T, OperationRow> || std::is_same_v<T, AccessRow>;

/// The tables that a fragment continues. `visit(name, table, count in a TraceMark)`.
void growing_tables(auto&& visit, auto mark) {
  visit("streams", &Trace::streams, mark.streams);
  visit("names", &Trace::names, mark.names);
  visit("sites", &Trace::sites, mark.sites);
  visit("calls", &Trace::calls, mark.calls);
  visit("operations", &Trace::operations, mark.operations);
}

// Each overload calls `visit(name, pointer to member)` for the fields of one type.
#define FIELD(name) visit(#name, &T::name)
#define FIELDS_OF(Type) \
  template <class T>    \
  void fields(Of<T>, auto&& visit) requires std::is_same_v<T, Type>

// clang-format off
FIELDS_OF(Trace) {
  FIELD(origin); FIELD(has_addresses); FIELD(has_events); FIELD(dropped_records); FIELD(devices);
  FIELD(limits); FIELD(program); FIELD(lab); FIELD(sources); FIELD(output); FIELD(problem);
  FIELD(fault); FIELD(exact); FIELD(variables); FIELD(ranges); FIELD(migrations);
  FIELD(case_run); FIELD(other_cases);
}
FIELDS_OF(CaseRun) {
  FIELD(lab); FIELD(solution); FIELD(seed); FIELD(id); FIELD(passes); FIELD(wrong);
  FIELD(answer_checked);
}
FIELDS_OF(Pass) { FIELD(operations); }
FIELDS_OF(WrongAnswer) { FIELD(message); FIELD(detail); FIELD(help); FIELD(site); }
FIELDS_OF(Variable) { FIELD(name); FIELD(address); FIELD(size); }
FIELDS_OF(NamedRange) { FIELD(name); FIELD(first_call); FIELD(end_call); }
FIELDS_OF(Migration) {
  FIELD(to_device); FIELD(prefetched); FIELD(device); FIELD(bytes); FIELD(start); FIELD(end);
}
FIELDS_OF(Witness) { FIELD(delayed_site); FIELD(delay); FIELD(usual); FIELD(delayed); }
FIELDS_OF(KernelFault) {
  FIELD(kind); FIELD(kernel); FIELD(thread); FIELD(what); FIELD(site); FIELD(launch_site);
  FIELD(allocation_site); FIELD(variable); FIELD(cause);
}
FIELDS_OF(Call) {
  FIELD(kind); FIELD(name); FIELD(start); FIELD(end); FIELD(site); FIELD(stream);
  FIELD(first_operation); FIELD(operation_count); FIELD(event); FIELD(thread); FIELD(device);
  FIELD(process); FIELD(returned_before); FIELD(outcome); FIELD(repeats); FIELD(flags);
  FIELD(memory); FIELD(address); FIELD(size); FIELD(error); FIELD(captured);
  FIELD(escaped_capture); FIELD(in_host_function); FIELD(lazy_load); FIELD(then_awaited);
  FIELD(other_event);
}
FIELDS_OF(OperationRow) {
  FIELD(kind); FIELD(name); FIELD(start); FIELD(end); FIELD(site); FIELD(stream); FIELD(call);
  FIELD(timed); FIELD(amount); FIELD(host_memory); visit("accesses", &T::access_rows);
  FIELD(device);
  FIELD(declared); FIELD(nominal); FIELD(narrow); FIELD(after); FIELD(faults); FIELD(noticed);
  FIELD(priority); FIELD(source_device); FIELD(target_device); FIELD(source_order);
  FIELD(measured); FIELD(polls);
}
FIELDS_OF(AccessRow) {
  FIELD(address); FIELD(size); FIELD(memory); FIELD(write); FIELD(inferred); FIELD(rows);
  FIELD(pitch); FIELD(atomic); visit("mask", &T::mask_words); FIELD(element);
}
FIELDS_OF(Device) {
  FIELD(name); FIELD(uuid); FIELD(copy_engines); FIELD(concurrent_kernels); FIELD(multiprocessors);
}
FIELDS_OF(Stream) { FIELD(kind); FIELD(process); FIELD(device); FIELD(priority); FIELD(label); }
FIELDS_OF(Site) { FIELD(frames); FIELD(library); }
FIELDS_OF(Frame) { FIELD(file); FIELD(line); FIELD(function); FIELD(module); FIELD(offset); }
FIELDS_OF(ProgramEnd) {
  FIELD(command); FIELD(exit_code); FIELD(signal); FIELD(failure); FIELD(witness);
}
FIELDS_OF(LabRun) {
  FIELD(lab); FIELD(solution); FIELD(seed); FIELD(jobs); FIELD(phases); FIELD(failures);
  FIELD(entry_points); FIELD(probes);
}
FIELDS_OF(Probe) { FIELD(kind); FIELD(ran); FIELD(lapses); FIELD(stops_working); }
FIELDS_OF(Probe::Lapse) { FIELD(site); FIELD(kernel); FIELD(detail); }
FIELDS_OF(LabJob) { FIELD(label); FIELD(chunks); FIELD(full); FIELD(may_fail); FIELD(plan); }
FIELDS_OF(PlanStep) {
  FIELD(kind); FIELD(name); FIELD(amount); FIELD(nominal); FIELD(narrow); FIELD(device);
  FIELD(after);
}
FIELDS_OF(Phase) {
  FIELD(kind); FIELD(job); FIELD(first_call); FIELD(end_call); FIELD(start); FIELD(end);
  FIELD(finished); FIELD(buffers); FIELD(wrong); FIELD(reports); FIELD(delayed_site); FIELD(delay);
}
FIELDS_OF(LabBuffer) { FIELD(name); FIELD(address); FIELD(size); FIELD(output); FIELD(memory); }
FIELDS_OF(WrongValue) {
  FIELD(buffer); FIELD(index); FIELD(count); FIELD(elements); FIELD(chunk); FIELD(expected);
  FIELD(actual); FIELD(looks);
}
FIELDS_OF(Failure) { FIELD(kind); FIELD(message); FIELD(help); FIELD(detail); FIELD(site); }
// clang-format on

#undef FIELDS_OF
#undef FIELD

/// Fails to compile when an enumerator is inserted without its name.
template <auto last>
constexpr auto up_to(auto... words) {
  static_assert(sizeof...(words) == static_cast<std::size_t>(last) + 1);
  return std::array<std::string_view, sizeof...(words)>{words...};
}

constexpr auto names(Of<CallKind>) {
  return up_to<CallKind::dependency_record>(
      "other", "submit", "blocking_copy", "graph_launch", "host_work", "event_record",
      "stream_wait", "device_sync", "stream_sync", "event_sync", "stream_query", "event_query",
      "allocate", "release", "allocate_async", "release_async", "stream_create", "stream_destroy",
      "event_create", "event_destroy", "capture_begin", "capture_end", "graph_instantiate",
      "graph_destroy", "sleep", "device_record", "device_wait", "event_export", "event_import",
      "dependency_record");
}
constexpr auto names(Of<Outcome>) { return up_to<Outcome::failed>("ok", "not_ready", "failed"); }
constexpr auto names(Of<Memory>) {
  return up_to<Memory::managed>("unknown", "pageable", "pinned", "device", "managed");
}
constexpr auto names(Of<OperationKind>) {
  return up_to<OperationKind::host_work>("kernel", "upload", "download", "device_copy", "host_copy",
                                         "memset", "host_function", "host_work");
}
constexpr auto names(Of<SourceOrder>) {
  return up_to<SourceOrder::any>("unbatched", "stream", "during_call", "any");
}
constexpr auto names(Of<StreamKind>) {
  return up_to<StreamKind::per_thread>("unknown", "legacy", "blocking", "non_blocking",
                                       "per_thread");
}
constexpr auto names(Of<Origin>) {
  return up_to<Origin::pytorch>("gpu", "sim", "nsight", "pytorch");
}
constexpr auto names(Of<PhaseKind>) {
  return up_to<PhaseKind::teardown>("setup", "plain", "timed", "delayed", "witness", "control",
                                    "teardown");
}
constexpr auto names(Of<WrongValue::Looks>) {
  return up_to<WrongValue::Looks::unprocessed>("other", "never_written", "poisoned", "stale",
                                               "unprocessed");
}
constexpr auto names(Of<Probe::Kind>) {
  return up_to<Probe::Kind::slow_device>("failing_calls", "priority_range", "slow_device");
}
constexpr auto names(Of<KernelFault::Kind>) {
  return up_to<KernelFault::Kind::stuck>("out_of_bounds", "misaligned", "assertion", "trap",
                                         "stack_overflow", "stuck");
}
constexpr auto names(Of<KernelFault::Cause>) {
  return up_to<KernelFault::Cause::other_device>("other", "shared_memory", "freed", "other_device");
}
constexpr auto names(Of<Failure::Kind>) {
  return up_to<Failure::Kind::machine>("compile", "forbidden", "crash", "timeout", "unsupported",
                                       "machine");
}

template <class T>
concept Enum = std::is_enum_v<T>;

template <Enum T>
std::string_view name_of(T value) {
  static constexpr auto all = names(Of<T>{});
  return all.at(static_cast<std::size_t>(value));
}

/// Whether a text, a table or an optional part holds nothing.
bool is_empty(const auto& value) {
  if constexpr (requires { value.empty(); }) return value.empty();
  if constexpr (requires { value.has_value(); }) return !value.has_value();
  return false;
}

}  // namespace overlab::schema
