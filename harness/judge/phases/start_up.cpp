#include "judge/phases/start_up.h"

#include <algorithm>
#include <map>

#include "judge/phases/stretch.h"

namespace overlab::analysis {
namespace {

constexpr Nanos least_pause = 100 * microsecond;

/// Where things last happen among a phase's operations.
struct Outlook {
  Outlook(const Trace& trace, std::span<const Id> operations) {
    const Id last_stream = trace.operations[operations.back()].stream;
    for (std::size_t at = 0; at < operations.size(); ++at) {
      const Operation& operation = trace.operations[operations[at]];
      work += duration_of(operation);
      end = std::max(end, operation.end);
      steps[step_of(operation)] = at;
      if (operation.kind == OperationKind::upload) upload = at;
      if (operation.kind == OperationKind::kernel) kernel_call = operation.call;
      if (operation.stream != last_stream) other_stream = at;
    }
  }

  Nanos work = 0;
  Nanos end = 0;
  std::map<Step, std::size_t> steps;
  std::size_t upload = 0;
  std::size_t other_stream = 0;
  Id kernel_call = 0;
};

bool sets_up(const Trace& trace, Id first_call, Id end_call) {
  return std::any_of(
      trace.calls.begin() + first_call, trace.calls.begin() + end_call, [](const Call& call) {
        return call.kind == CallKind::allocate || call.kind == CallKind::stream_create;
      });
}

}  // namespace

std::size_t length_of_start_up(const Trace& trace, const Timers& timers,
                               std::span<const Id> operations) {
  if (operations.empty()) return 0;
  const Outlook all(trace, operations);
  std::size_t length = 0;
  std::size_t recurs_until = 0;
  Nanos work = 0;
  Nanos idle_from = 0;
  bool only_fills = true, only_memsets = true;
  for (std::size_t at = 1; at < operations.size(); ++at) {
    const Operation& last = trace.operations[operations[at - 1]];
    const Operation& next = trace.operations[operations[at]];
    if (!last.timed || !next.timed) break;
    work += duration_of(last);
    idle_from = std::max(idle_from, last.end);
    only_memsets &= last.kind == OperationKind::memset;
    only_fills &= last.kind == OperationKind::memset || last.kind == OperationKind::upload;
    // The first turns of a loop are no start-up, and nor are the inputs of one plain job.
    if (trace.has_addresses) recurs_until = std::max(recurs_until, all.steps.at(step_of(last)));
    const bool uploads = all.upload >= at;
    const bool overlaps = all.other_stream >= at;
    if (recurs_until >= at || last.call == next.call || !(uploads || overlaps || only_memsets))
      continue;

    const Nanos pause = next.start - idle_from;
    const Nanos rest = all.end - next.start;
    const Id timed_until = timers.longest_from(last.call, next.call).stop;
    const bool is_left_out =
        timed_until != none && timed_until > std::max(all.kernel_call, next.call);
    const bool is_little = 10 * work < all.work || only_memsets;
    if (!trace.has_addresses) {
      // A profile may begin anywhere, and does not show which work belongs together.
      if (is_little && pause > least_pause && pause > rest) length = at;
    } else if (is_little) {
      if (is_left_out || (pause > least_pause && 4 * pause > rest)) length = at;
    } else if (only_fills && uploads && overlaps &&
               (is_left_out || (pause > rest && sets_up(trace, last.call, next.call)))) {
      length = at;
    }
  }
  return length;
}

}  // namespace overlab::analysis
