#include "run/cases/fruitless.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/calls.h"
#include "run/cases/rivals.h"

namespace overlab::cases {
namespace {

/// A launch that failed in the program's only pipeline, so that what comes down there is a
/// baseline's; null if there is none.
const Call* failed_launch_of_pipeline(const Trace& trace, const std::vector<Attempt>& right) {
  if (ambition_of(*std::ranges::max_element(right, {}, ambition_of)) > 0) return nullptr;
  std::map<Id, const Call*> failed;  // by stream, if it is the latest work there
  std::set<Id> streams;              // on which a download came next
  for (const Call& call : trace.calls) {
    if (call.outcome == Outcome::failed && model::is_named(trace, call, "Launch")) {
      failed[call.stream] = &call;
    }
    if (call.operation_count == 0) continue;
    const Call* const launch = std::exchange(failed[call.stream], nullptr);
    const Operation& next = trace.operations[call.first_operation];
    if (launch == nullptr || next.kind != OperationKind::download || next.amount == 0) continue;
    streams.insert(call.stream);
    if (streams.size() > 1) return launch;
  }
  return nullptr;
}

/// The kernels from `first` on whose results nothing reads. One that is repeated on the same bytes,
/// to time it, counts once.
std::vector<Id> unread_kernels(const Trace& trace, const Flows& flows, Id first) {
  std::vector<bool> is_read(flows.size());
  for (const Flow& flow : flows) {
    for (const Flow::Source& source : flow.sources) is_read[source.operation] = true;
  }
  std::vector<Id> kernels;
  std::set<std::uint64_t> addresses;
  for (Id id = first; id < flows.size(); ++id) {
    const Operation& kernel = trace.operations[id];
    if (kernel.kind != OperationKind::kernel || is_read[id] || !flows[id].outputs.empty() ||
        kernel.accesses.empty()) {
      continue;
    }
    if (addresses.insert(kernel.accesses.front().address).second) kernels.push_back(id);
  }
  return kernels;
}

}  // namespace

std::optional<WrongAnswer> find_fruitless_pipeline(const Trace& trace, const Flows& flows,
                                                   const std::vector<Attempt>& right,
                                                   const std::vector<bool>& spent) {
  if (const Call* launch = failed_launch_of_pipeline(trace, right)) {
    return WrongAnswer{.message = "this launch fails, so the pipeline computes nothing",
                       .detail = "The results that do come back are another pass's.",
                       .help = "mend the launch first",
                       .site = launch->site};
  }
  Id last = 0;
  for (const Attempt& attempt : right) last = std::max(last, attempt.operations.back());
  const Attempt unread = trace_back(trace, flows, unread_kernels(trace, flows, last), spent);
  if (!is_the_real_attempt(trace, unread, right)) return std::nullopt;
  return WrongAnswer{.message = "nothing that this kernel computes comes back to the host",
                     .detail = "The results that do come back are an earlier pass's.",
                     .help = "copy each piece's results down after its kernel",
                     .site = trace.operations[*unread.kernels.begin()].site};
}

}  // namespace overlab::cases
