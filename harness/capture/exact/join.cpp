#include "capture/exact/join.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "capture/exact/matching.h"

namespace overlab::exact {
namespace {

std::set<std::string> failures_of(const Trace& trace) {
  std::set<std::string> failures;
  for (const Call& call : trace.calls) {
    if (call.outcome == Outcome::failed) failures.emplace(trace.name(call.error));
  }
  return failures;
}

void copy_times(Trace& exact, const Trace& timed, const std::vector<Id>& twins) {
  Nanos latest = 0;
  for (Id id = 0; id < exact.calls.size(); ++id) {
    Call& call = exact.calls[id];
    const Call* twin = twins[id] != none ? &timed.calls[twins[id]] : nullptr;
    call.start = twin != nullptr ? twin->start : latest + 1;
    call.end = latest = twin != nullptr ? twin->end : latest + 1;
    call.lazy_load = twin != nullptr && twin->lazy_load;
    call.repeats = twin != nullptr ? twin->repeats : 1;
    for (Id index = 0; index < call.operation_count; ++index) {
      const Operation none_timed{.start = latest, .end = latest};
      const Operation& source =
          twin != nullptr ? timed.operations[twin->first_operation + index] : none_timed;
      Operation& operation = exact.operations[call.first_operation + index];
      operation.timed = source.timed;
      operation.start = source.start;
      operation.end = source.end;
      // Only the timed run shows how much a GPU's prefetch moved.
      if (exact.measured() && source.timed) operation.amount = source.amount;
    }
  }
  // Calls without times of their own must fit in before the next one.
  for (std::size_t id = exact.calls.size() - 1; id-- > 0;) {
    Call& call = exact.calls[id];
    if (twins[id] == none) call.start = call.end = std::min(call.start, exact.calls[id + 1].start);
  }
}

/// For each host function, the last of the host's own accesses that came before it began.
std::vector<std::pair<Id, Id>> accesses_before_host_functions(const Trace& exact) {
  std::vector<Id> accesses;
  for (Id id = 0; id < exact.calls.size(); ++id) {
    if (exact.calls[id].kind == CallKind::host_work) accesses.push_back(id);
  }
  std::vector<std::pair<Id, Id>> pairs;
  for (Id id = 0; id < exact.operations.size(); ++id) {
    const Operation& function = exact.operations[id];
    if (function.kind != OperationKind::host_function || !function.timed) continue;
    const auto later = std::ranges::partition_point(
        accesses, [&](Id call) { return exact.calls[call].start < function.start; });
    if (later != accesses.begin()) pairs.emplace_back(id, *std::prev(later));
  }
  return pairs;
}

/// A host function that has begun is taken to have told the host of the work before it. One that
/// came early in the timed run must not excuse an access that was seen to be too soon.
void begin_after(Operation& function, const Call& access) {
  const Nanos shift = std::max<Nanos>(access.start + 1 - function.start, 0);
  function.start += shift;
  function.end += shift;
}

/// `twins` are those of the timed run's calls.
void copy_ranges(Trace& exact, const Trace& timed, std::vector<Id> twins) {
  twins.push_back(static_cast<Id>(exact.calls.size()));
  for (std::size_t id = timed.calls.size(); id-- > 0;) {
    twins[id] = std::min(twins[id], twins[id + 1]);
  }
  exact.ranges = timed.ranges;
  for (NamedRange& range : exact.ranges) {
    range.first_call = twins.at(range.first_call);
    range.end_call = twins.at(range.end_call);
  }
}

struct Unmatched {
  std::size_t calls = 0;
  std::string first;
};

Unmatched unmatched_in(const Trace& trace, const std::vector<Id>& twins) {
  Unmatched found;
  for (Id id = 0; id < twins.size(); ++id) {
    const Call& call = trace.calls[id];
    if (twins[id] != none || !must_match(call) || ++found.calls > 1) continue;
    found.first = trace.name(call.name);
    if (const Frame* frame = trace.frame(call.site)) {
      found.first += fmt::format(" at {}:{}", frame->file, frame->line);
    }
  }
  return found;
}

void note_differences(Trace& exact, const Unmatched& untimed, const Unmatched& unchecked) {
  constexpr std::string_view cause = "The program ran once for its times and once for its bytes";
  if (untimed.calls > 0) {
    exact.limits.push_back(
        fmt::format("The times of {}, such as {}. {}, and only the second run made them.",
                    count_of(untimed.calls, "call"), untimed.first, cause));
  }
  if (unchecked.calls > 0) {
    exact.limits.push_back(fmt::format("{} more, such as {}. {}, and only the first run made them.",
                                       count_of(unchecked.calls, "call"), unchecked.first, cause));
  }
}

}  // namespace

std::string why_runs_differ(const Trace& exact, const Trace& timed) {
  if (!exact.problem.empty()) return exact.problem;
  if (exact.program->failure) return exact.program->failure->message;
  if (exact.calls.empty()) {
    return fmt::format("the program made no CUDA call when it was run again, and {}",
                       exact.program->signal != 0
                           ? fmt::format("was ended by signal {}", exact.program->signal)
                           : fmt::format("exited with status {}", exact.program->exit_code));
  }
  if (exact.program->signal != timed.program->signal) {
    return fmt::format("only one of the program's two runs was ended by signal {}",
                       std::max(exact.program->signal, timed.program->signal));
  }
  std::vector<std::string> errors;
  std::ranges::set_symmetric_difference(failures_of(exact), failures_of(timed),
                                        std::back_inserter(errors));
  return errors.empty() ? "" : "only one of the program's two runs met " + errors.front();
}

void add_times(Trace& exact, const Trace& timed) {
  const std::vector<Id> twins = match_calls(exact, timed);
  std::vector<Id> timed_twins(timed.calls.size(), none);
  for (Id id = 0; id < twins.size(); ++id) {
    if (twins[id] != none) timed_twins[twins[id]] = id;
  }
  const auto early_accesses = accesses_before_host_functions(exact);
  copy_times(exact, timed, twins);
  for (const auto& [function, access] : early_accesses) {
    begin_after(exact.operations[function], exact.calls[access]);
  }
  copy_ranges(exact, timed, timed_twins);
  exact.migrations = timed.migrations;
  exact.dropped_records += timed.dropped_records;
  exact.program = timed.program;
  for (const std::string& limit : timed.limits) {
    if (std::ranges::count(exact.limits, limit) == 0) exact.limits.push_back(limit);
  }
  note_differences(exact, unmatched_in(exact, twins), unmatched_in(timed, timed_twins));
}

}  // namespace overlab::exact
