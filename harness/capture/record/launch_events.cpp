// The events that a launch records or awaits: a graph's event nodes, and a kernel's attributes.
//
// A launch-completion event says that a kernel's blocks have begun. So it covers the stream's
// earlier work and not the kernel, and is recorded before it. A programmatic event comes when the
// blocks say, at the latest as they end, and a kernel that waited for it can wait for that end
// from inside. Neither shows in a call, so the event is taken to cover the kernel; but one that
// is told to come at the blocks' start covers it for other kernels only.
#include <utility>

#include "capture/record/state.h"

namespace overlab::record {
namespace {

constexpr std::string_view programmatic = "programmatic event";

bool launched_kernel(const Pending& pending) {
  return pending.request.payload == Payload::kernel && pending.call.outcome == Outcome::ok &&
         pending.call.kind == CallKind::submit;
}

}  // namespace

void Recorder::State::write_events_before(Pending& launch) {
  const Nanos time = launch.call.start;
  if (launch.launched) {
    for (const Handle event : launch.launched->awaited) {
      write_event(launch, "event wait node", CallKind::stream_wait, event, time);
    }
  }
  if (!launched_kernel(launch)) return;
  const Attributes& attributes = launch.request.attributes;
  write_event(launch, "launch-completion event", CallKind::event_record,
              attributes.completion_event, time);
  if (attributes.triggers_at_start) {
    write_event(launch, programmatic, CallKind::event_record, attributes.programmatic_event, time);
  }
}

void Recorder::State::write_events_after(Pending& launch) {
  const Nanos time = launch.call.end;
  if (launch.launched) {
    for (const RecordNode& node : launch.launched->recorded) {
      write_event(launch, "event record node", CallKind::event_record, node.event, time);
    }
  }
  const Attributes& attributes = launch.request.attributes;
  if (!launched_kernel(launch) || attributes.programmatic_event == nullptr) return;
  const CallKind kind =
      attributes.triggers_at_start ? CallKind::dependency_record : CallKind::event_record;
  write_event(launch, programmatic, kind, attributes.programmatic_event, time);
  if (!trace.operations.back().is_declared()) {
    rows.add_limit(
        "A kernel behind a programmatic event is taken to wait for the whole of the kernel that "
        "records it.");
  }
}

void Recorder::State::write_event(Pending& launch, std::string_view name, CallKind kind,
                                  Handle event, Nanos time) {
  if (handles.event(event) == none) return;
  Call call = new_call(name, launch.call.site);
  call.kind = kind;
  call.stream = launch.call.stream;
  call.event = handles.event(event);
  call.start = call.end = time;
  if (kind == CallKind::event_record) {
    handles.note_record(call.event);
    captures.record(call.event, call.stream);
  }
  watches.observe(call, {});
  // A row that comes before the launch takes the place that the launch held.
  rows.finish(std::exchange(launch.row, none), call, {}, thread().polling);
}

void Recorder::State::capture_launch(Pending& pending, NodeContent content) {
  const auto record = [&](Handle event) {
    if (const Id id = handles.event(event); id != none) captures.record(id, pending.call.stream);
  };
  record(pending.request.attributes.completion_event);
  capture(pending, std::move(content));
  record(pending.request.attributes.programmatic_event);
}

}  // namespace overlab::record
