#include <fmt/core.h>

#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

/// Engines stamp their own records, a few microseconds apart.
constexpr Nanos tolerance = 20 * microsecond;

/// Two threads that submit at the same moment leave the true order unknown, and two devices keep
/// different clocks.
bool is_checkable(const Window& window) {
  std::map<Id, const Call*> last_on_stream;
  bool one_thread = true;
  bool null_stream = false;
  for (Id id = window.first_call; id < window.end_call; ++id) {
    const Call& call = window.trace.calls[id];
    one_thread &= call.thread == window.trace.calls[window.first_call].thread;
    if (call.device != 0) return false;
    if (call.stream == none) continue;
    null_stream |= window.trace.streams[call.stream].kind == StreamKind::legacy;
    const Call*& last = last_on_stream[call.stream];
    if (last != nullptr && last->thread != call.thread && last->end > call.start) return false;
    last = &call;
  }
  return one_thread || !null_stream;
}

std::string contradiction(const Window& window, const Findings& findings) {
  if (!window.trace.measured() || !is_checkable(window)) return "";
  const auto end_of = [&](Id node) { return window.operation_of(node)->end; };
  std::vector<Id> latest(window.size(), none);  // the operation that ends last, up to each node
  for (Id node = 0; node < window.size(); ++node) {
    Id& before = latest[node];
    for (const model::Edge& edge : window.graph.edges_into(node)) {
      const Id other = latest[edge.from];
      if (!edge.guaranteed || other == none) continue;
      // A wait or a record on one thread may or may not have seen another's latest work.
      if (edge.cause != model::Cause::stream &&
          window.call_of(edge.from).thread != window.call_of(node).thread &&
          window.call_of(edge.from).end > window.call_of(node).start) {
        continue;
      }
      if (before == none || end_of(other) > end_of(before)) before = other;
    }
    const Operation* operation = window.operation_of(node);
    if (operation == nullptr || !operation->timed || on_host(operation->kind)) continue;
    // CUPTI starts a copy within the host when its call begins to wait for the stream.
    if (operation->kind == OperationKind::host_copy) continue;
    if (before != none && end_of(before) > operation->start + tolerance) {
      return fmt::format(
          "overlab expected the {} at {} to follow the {} at {}, but it started {:.3f} ms before "
          "that ended; this is a fault of overlab's or of the GPU's clock, not of the solution",
          describe(window.trace, *operation), findings.where(window.site_of(node)),
          describe(window.trace, *window.operation_of(before)),
          findings.where(window.site_of(before)), to_ms(end_of(before) - operation->start));
    }
    if (before == none || operation->end > end_of(before)) before = node;
  }
  return "";
}

}  // namespace

void check_order_against_times(const Scope& round, Findings& findings) {
  findings.leave_unjudged(contradiction(round.window, findings));
}

}  // namespace overlab::analysis
