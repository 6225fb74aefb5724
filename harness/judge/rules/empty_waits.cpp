#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "judge/rules/by_line.h"
#include "judge/rules/rules.h"
#include "model/shared_events.h"

namespace overlab::analysis {
namespace {

/// A wait with no record is how a ring of slots commonly starts. It is a mistake when the work
/// behind it is left in a race.
struct Unprotected {
  std::map<Id, Id> last_racing_call;  ///< by stream; `none` stands for the host
  std::set<Id> racing_calls;
  /// By the streams of a race's earlier and later side: from the later's call to the earlier's.
  std::map<std::pair<Id, Id>, std::map<Id, Id>> races_between;
  bool work_left_running = false;
};

Unprotected find_unprotected(const Scope& scope) {
  const Window& window = scope.window;
  Unprotected result;
  for (const Need& need : window.needs) {
    const Operation* second = window.operation_of(need.second);
    if (need.met || second == nullptr) continue;
    result.last_racing_call[second->stream] = second->call;
    result.racing_calls.insert(second->call);
    if (const Operation* first = window.operation_of(need.first)) {
      Id& latest = result.races_between[{first->stream, second->stream}][second->call];
      latest = std::max(latest, first->call);
    }
  }
  if (!scope.policy.has_plan) return result;
  for (Id node = 0; node < window.size(); ++node) {
    result.work_left_running |=
        window.operation_of(node) != nullptr && !window.guaranteed_order.ever_known(node);
  }
  return result;
}

bool waits_for_event(const Call& call) {
  return (call.kind == CallKind::stream_wait || call.kind == CallKind::device_wait ||
          call.kind == CallKind::event_sync || call.kind == CallKind::event_query) &&
         call.outcome == Outcome::ok && call.event != none && !call.captured;
}

bool later_work_races(const Trace& trace, Id wait, const Unprotected& unprotected) {
  const auto& racing = unprotected.last_racing_call;
  if (trace.calls[wait].kind != CallKind::stream_wait) {
    return !racing.empty() || unprotected.work_left_running;
  }
  const auto on_stream = racing.find(trace.calls[wait].stream);
  return on_stream != racing.end() && on_stream->second > wait;
}

/// Whether work behind the wait races with what is submitted after it, and before the record: the
/// wait was meant for that.
bool came_too_soon(const Trace& trace, Id wait, Id record, const Unprotected& unprotected) {
  const auto races =
      unprotected.races_between.find({trace.calls[wait].stream, trace.calls[record].stream});
  if (races == unprotected.races_between.end()) return false;
  const auto after = races->second.lower_bound(record);
  return after != races->second.begin() && std::prev(after)->second > wait;
}

/// Whether the very next work behind a wait is in a race.
bool next_work_races(const Window& window, Id wait, const Unprotected& unprotected) {
  const Call& waiting = window.trace.calls[wait];
  for (Id id = wait + 1; id < window.end_call; ++id) {
    const Call& call = window.trace.calls[id];
    const bool behind = waiting.kind == CallKind::stream_wait ? call.stream == waiting.stream
                                                              : call.thread == waiting.thread;
    if (behind && call.operation_count > 0) return unprotected.racing_calls.contains(id);
  }
  return false;
}

std::string help_for(const Call& wait, Severity severity, const Unprotected& unprotected) {
  if (severity != Severity::note) {
    return "a wait binds to the event's latest record at the time of the call: record the event "
           "after the work, and before this line";
  }
  if (wait.kind == CallKind::stream_wait && unprotected.last_racing_call.contains(none)) {
    return "even with a record it would hold back only the stream: to make the host wait, use "
           "cudaEventSynchronize";
  }
  return "harmless here: nothing depends on it";
}

/// By event, the call that first records it.
std::map<Id, Id> first_records(const Trace& trace) {
  std::map<Id, Id> records;
  // Another process may have recorded these at any time.
  for (const Id event : model::events_shared_unseen(trace)) records[event] = 0;
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    const bool records_event =
        call.kind == CallKind::event_record || call.kind == CallKind::device_record ||
        (call.captured && trace.name(call.name).find("EventRecord") != std::string_view::npos);
    if (records_event && call.outcome == Outcome::ok) records.try_emplace(call.event, id);
  }
  return records;
}

}  // namespace

void find_empty_waits(const Scope& scope, Findings& findings) {
  const Window& window = scope.window;
  const Trace& trace = window.trace;
  // A trace from another tool may begin after the record.
  if (!trace.has_events || !trace.has_addresses) return;
  const std::map<Id, Id> first_record = first_records(trace);
  std::optional<Unprotected> unprotected;
  const auto is_empty = [&](Id id) {
    const auto record = first_record.find(trace.calls[id].event);
    return record == first_record.end() || record->second > id;
  };
  const auto find_rings = [&] {
    std::set<Line> lines;
    for (Id id = window.first_call; id < window.end_call; ++id) {
      const Call& call = trace.calls[id];
      if (waits_for_event(call) && !is_empty(id)) lines.insert(findings.line_of(call));
    }
    return lines;
  };
  std::set<Line> rings;  // lines whose waits do find a record on a later lap

  ByLine found(trace, findings);
  for (Id id = window.first_call; id < window.end_call; ++id) {
    const Call& call = trace.calls[id];
    if (!waits_for_event(call) || !is_empty(id)) continue;
    const auto record = first_record.find(call.event);
    const bool never = record == first_record.end();

    if (!unprotected) {
      unprotected = find_unprotected(scope);
      rings = find_rings();
    }
    const bool harmful =
        rings.contains(findings.line_of(call))
            ? next_work_races(window, id, *unprotected)
            : later_work_races(trace, id, *unprotected) ||
                  (!never && came_too_soon(trace, id, record->second, *unprotected));
    const Severity harmless = never ? scope.policy.never_recorded : Severity::note;
    const Severity severity = harmful ? Severity::error : harmless;

    found.note(id, Code::empty_wait, severity, [&](Finding& finding) {
      finding.message = fmt::format("this waits for an event that {}, so it waits for nothing",
                                    never ? "is never recorded" : "has not been recorded yet");
      finding.help = help_for(call, severity, *unprotected);
      if (!never) {
        finding.related.push_back(
            findings.related(trace.calls[record->second].site, "it is first recorded here, later"));
      }
    });
  }
  std::move(found).report();
}

}  // namespace overlab::analysis
