#include <fmt/core.h>

#include "analysis/rules/by_line.h"
#include "analysis/rules/rules.h"

namespace overlab::analysis {
namespace {

/// A wait with no record is how a ring of slots commonly starts. It is a mistake when the work
/// behind it is left in a race.
struct Unprotected {
  std::map<Id, Id> last_racing_call;  ///< by stream; `none` stands for the host
  bool work_left_running = false;
};

Unprotected find_unprotected(const Window& window) {
  Unprotected result;
  for (const Need& need : window.needs) {
    const Operation* second = window.operation_of(need.second);
    if (need.met || second == nullptr) continue;
    result.last_racing_call[second->stream] = second->call;
  }
  for (Id node = 0; node < window.size(); ++node) {
    result.work_left_running |=
        window.operation_of(node) != nullptr && !window.sure.ever_known(node);
  }
  return result;
}

}  // namespace

std::map<Id, Id> first_records(const Trace& trace) {
  std::map<Id, Id> records;
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    const bool records_event =
        call.kind == CallKind::event_record ||
        (call.captured && trace.name(call.name).find("EventRecord") != std::string_view::npos);
    if (records_event && call.outcome == Outcome::ok) records.try_emplace(call.event, id);
  }
  return records;
}

void find_empty_waits(const Window& window, const std::map<Id, Id>& first_record,
                      Findings& findings) {
  const Trace& trace = window.trace;
  // A trace from another tool may begin after the record.
  if (!trace.has_events || !trace.has_addresses) return;
  std::optional<Unprotected> unprotected;
  ByLine found(trace, findings);
  for (Id id = window.first_call; id < window.end_call; ++id) {
    const Call& call = trace.calls[id];
    const bool by_stream = call.kind == CallKind::stream_wait;
    const bool by_host = call.kind == CallKind::event_sync || call.kind == CallKind::event_query;
    if (!(by_stream || by_host) || call.outcome != Outcome::ok || call.event == none) continue;
    const auto record = first_record.find(call.event);
    const bool never = record == first_record.end();
    if (call.captured || (!never && record->second < id)) continue;

    if (!unprotected) unprotected = find_unprotected(window);
    const auto& racing = unprotected->last_racing_call;
    const auto on_stream = racing.find(call.stream);
    const bool harmful = by_stream
                             ? on_stream != racing.end() && on_stream->second > id
                             : !racing.empty() || (trace.lab && unprotected->work_left_running);
    // Outside a lab the bytes at stake may be unseen, so an event that is never recorded is enough.
    const Severity severity = harmful || (never && !trace.lab) ? Severity::error : Severity::note;

    found.note(id, Code::empty_wait, severity, [&](Finding& finding) {
      finding.message = fmt::format("this waits for an event that {}, so it waits for nothing",
                                    never ? "is never recorded" : "has not been recorded yet");
      finding.help = severity == Severity::note
                         ? "harmless here: nothing depends on it"
                         : "a wait binds to the event's latest record at the time of the call: "
                           "record the event after the work, and before this line";
      if (!never) {
        finding.related.push_back(
            findings.related(trace.calls[record->second].site, "it is first recorded here, later"));
      }
    });
  }
  std::move(found).report();
}

}  // namespace overlab::analysis
