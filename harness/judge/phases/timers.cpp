#include "judge/phases/timers.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace overlab::analysis {

Timers::Timers(const Trace& trace) {
  std::unordered_map<Id, Id> records;  // by event
  Timer last_two;                      // another profiler does not say which events are read
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    if (call.outcome == Outcome::failed || call.operation_count > 0) continue;
    if (call.kind == CallKind::event_record) records[call.event] = id;
    if (call.other_event != none && records.contains(call.other_event) &&
        records.contains(call.event)) {
      const auto [start, stop] = std::minmax(records[call.other_event], records[call.event]);
      timers_.push_back({start, stop});
    } else if (!trace.has_addresses) {
      const std::string_view name = trace.name(call.name);
      if (contains(name, "EventRecord")) last_two = {last_two.stop, id};
      if (contains(name, "ElapsedTime") && last_two.start != none) timers_.push_back(last_two);
    }
  }
  std::ranges::stable_sort(timers_, {}, &Timer::start);
  for (const Timer& timer : timers_) stops_.push_back(timer.stop);
  std::ranges::sort(stops_);
}

bool Timers::stops_within(Id first, Id end) const {
  const auto stop = std::ranges::lower_bound(stops_, first);
  return stop != stops_.end() && *stop < end;
}

Timers::Timer Timers::longest_from(Id first, Id end) const {
  Timer longest;
  for (auto timer = std::ranges::lower_bound(timers_, first, {}, &Timer::start);
       timer != timers_.end() && timer->start < end; ++timer) {
    if (longest.stop == none || timer->stop >= longest.stop) longest = *timer;
  }
  return longest;
}

}  // namespace overlab::analysis
