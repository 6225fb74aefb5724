#include "judge/timeline.h"

#include <algorithm>

namespace overlab::analysis {
namespace {

using model::Cause;
using model::NodeKind;
using Intervals = std::vector<std::pair<Nanos, Nanos>>;

Intervals both(Intervals a, const Intervals& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

bool stops_the_host(const model::Edge& edge) {
  return edge.cause == Cause::wait || edge.cause == Cause::implicit_wait ||
         edge.cause == Cause::pageable_wait;
}

}  // namespace

Nanos busy_time(Intervals intervals) {
  if (!std::ranges::is_sorted(intervals)) std::ranges::stable_sort(intervals);
  Nanos busy = 0;
  Nanos reached = std::numeric_limits<Nanos>::min();
  for (const auto& [start, end] : intervals) {
    if (end > reached) busy += end - std::max(start, reached);
    reached = std::max(reached, end);
  }
  return busy;
}

Metrics measure(const Trace& trace, std::span<const Id> operations) {
  struct Engines {
    Intervals kernels, uploads, downloads;
  };
  std::map<Id, Engines> devices;
  Metrics metrics{.measured = trace.measured()};
  Nanos first = std::numeric_limits<Nanos>::max();
  Nanos last = std::numeric_limits<Nanos>::min();
  for (const Id id : operations) {
    const Operation& operation = trace.operations[id];
    const bool kernel = operation.kind == OperationKind::kernel;
    const bool copy = is_transfer(operation.kind);
    metrics.kernels += kernel ? 1 : 0;
    metrics.copies += copy ? 1 : 0;
    metrics.pageable_copies += copy && operation.host_memory == Memory::pageable ? 1 : 0;
    if (!operation.timed || (on_host(operation.kind) && !operation.is_declared())) continue;
    first = std::min(first, operation.start);
    last = std::max(last, operation.end);
    if (!kernel && !copy) continue;
    Engines& engines = devices[operation.device];
    (kernel                                    ? engines.kernels
     : operation.kind == OperationKind::upload ? engines.uploads
                                               : engines.downloads)
        .emplace_back(operation.start, operation.end);
  }
  if (first < last) metrics.span_ms = to_ms(last - first);

  Nanos kernel_time = 0, copy_time = 0, overlapped = 0, hidden = 0, hideable = 0;
  for (const auto& [device, engines] : devices) {
    const Intervals copies = both(engines.uploads, engines.downloads);
    const Nanos kernel = busy_time(engines.kernels);
    const Nanos upload = busy_time(engines.uploads);
    const Nanos download = busy_time(engines.downloads);
    const Nanos copy = busy_time(copies);
    const Nanos any = busy_time(both(engines.kernels, copies));
    kernel_time += kernel;
    copy_time += copy;
    overlapped += kernel + copy - any;
    hidden += kernel + upload + download - any;
    hideable += kernel + upload + download - std::max({kernel, upload, download});
  }
  metrics.kernel_ms = to_ms(kernel_time);
  metrics.copy_ms = to_ms(copy_time);
  metrics.overlapped_ms = to_ms(overlapped);
  if (hideable > 0) metrics.overlap = to_ms(hidden) / to_ms(hideable);
  return metrics;
}

std::vector<Nanos> work_ends(const Window& window) {
  std::vector<Nanos> ends(window.size(), std::numeric_limits<Nanos>::min());
  for (Id node = 0; node < window.size(); ++node) {
    if (const Operation* operation = window.operation_of(node)) {
      ends[node] = operation->timed ? operation->end : std::numeric_limits<Nanos>::max();
      continue;
    }
    for (const model::Edge& edge : window.graph.edges_into(node)) {
      if (window.graph.nodes[edge.from].on_device())
        ends[node] = std::max(ends[node], ends[edge.from]);
    }
  }
  return ends;
}

Timeline outline(const Scope& scope) {
  const Window& window = scope.window;
  Timeline timeline{.first_call = window.first_call, .end_call = window.end_call};
  std::vector<Id> last_operation(window.size(), none);  // in the node's stream
  const std::vector<Nanos> ends = work_ends(window);
  std::map<Id, std::vector<EventLink>> open;  // by the node that is last in its stream
  for (Id node = 0; node < window.size(); ++node) {
    const model::Node& info = window.graph.nodes[node];
    const auto edges = window.graph.edges_into(node);
    // The model device judges the order alone; else a wait counts when the work was still running.
    const bool running = scope.policy.has_plan || ends[node] > window.call_of(node).start;
    if ((running && std::ranges::any_of(edges, stops_the_host)) ||
        (info.kind == NodeKind::issue && window.call_of(node).outcome == Outcome::not_ready)) {
      timeline.host_waits.push_back(info.call);
    }
    if (!info.on_device()) continue;

    std::vector<EventLink> links;
    last_operation[node] = info.operation;
    for (const model::Edge& edge : edges) {
      if (edge.cause == Cause::event && last_operation[edge.from] != none) {
        links.push_back({last_operation[edge.from], none, info.call});
      } else if (edge.cause == Cause::stream ||
                 (edge.cause == Cause::join && model::forks(window.trace, window.call_of(node)))) {
        if (info.operation == none) last_operation[node] = last_operation[edge.from];
        if (auto carried = open.extract(edge.from)) {
          if (carried.mapped().size() > links.size()) std::swap(carried.mapped(), links);
          links.insert(links.end(), carried.mapped().begin(), carried.mapped().end());
        }
      }
    }
    if (info.operation != none) {
      for (const EventLink& link : links) {
        timeline.event_links.push_back({link.from, info.operation, link.wait_call});
      }
    } else if (!links.empty()) {
      open[node] = std::move(links);
    }
  }
  return timeline;
}

}  // namespace overlab::analysis
