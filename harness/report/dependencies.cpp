#include "report/dependencies.h"

#include <algorithm>
#include <unordered_map>

#include "model/order.h"

namespace overlab::report {
namespace {

using model::Cause;
using model::NodeKind;

/// A join of more streams than this keeps its latest, so that many joins take linear time.
constexpr std::size_t most_joined = 64;

Tie tie_of(const model::Edge& edge) {
  if (!edge.guaranteed) return Tie::in_practice;
  switch (edge.cause) {
    case Cause::event:
      return Tie::event;
    case Cause::barrier:
      return Tie::barrier;
    case Cause::wait:
    case Cause::query:
    case Cause::implicit_wait:
    case Cause::pageable_wait:
      return Tie::host;
    default:
      return Tie::sequence;
  }
}

class DependencyWalk {
 public:
  DependencyWalk(const Trace& trace, Id first_call, Id end_call)
      : trace_(trace),
        graph_(model::build_order(trace, first_call, end_call)),
        awaited_(graph_.nodes.size()) {}

  void run(const std::function<void(Step, Step, Tie)>& visit) {
    for (Id node = 0; node < graph_.nodes.size(); ++node) {
      if (graph_.nodes[node].kind == NodeKind::issue) continue;
      std::vector<Source> sources = sources_of(node);
      if (is_hidden(node)) {
        drop_awaited(sources);
        sources.resize(std::min(sources.size(), most_joined));
        hidden_[node] = std::move(sources);
        continue;
      }
      add_host_order(node, sources);
      for (const Source& source : sources) visit(step_of(source.node), step_of(node), source.tie);
    }
  }

 private:
  struct Source {
    Id node = none;
    Tie tie = Tie::sequence;
  };

  Step step_of(Id node) const { return {graph_.nodes[node].call, graph_.nodes[node].operation}; }

  /// A marker that only joins others. A graph's launch is shown by the marker that it begins with.
  bool is_hidden(Id node) const {
    if (graph_.nodes[node].kind != NodeKind::marker) return false;
    return !is_step_of_stream(trace_, trace_.calls[graph_.nodes[node].call]) ||
           graph_.nodes[node - 1].kind != NodeKind::issue;
  }

  /// From the beginning of a graph's launch to its end, past the work that joins them anyway.
  bool is_shortcut(Id from, Id to) const {
    const model::Node& begin = graph_.nodes[from];
    const model::Node& end = graph_.nodes[to];
    return begin.kind == NodeKind::marker && end.kind == NodeKind::marker &&
           begin.call == end.call && to > from + 1;
  }

  /// The steps that a node follows directly, each once, the latest first.
  std::vector<Source> sources_of(Id node) const {
    std::vector<Source> sources;
    for (const model::Edge& edge : graph_.edges_into(node)) {
      if (graph_.nodes[edge.from].kind == NodeKind::issue || edge.cause == Cause::host_work) {
        continue;
      }
      if (is_shortcut(edge.from, node)) continue;
      const auto behind = hidden_.find(edge.from);
      if (behind == hidden_.end()) {
        sources.push_back({edge.from, tie_of(edge)});
        continue;
      }
      for (const Source& source : behind->second) {
        sources.push_back({source.node, std::max(source.tie, tie_of(edge))});
      }
    }
    std::ranges::sort(sources, [](const Source& one, const Source& other) {
      return one.node != other.node ? one.node > other.node : one.tie < other.tie;
    });
    const auto same = [](const Source& one, const Source& other) { return one.node == other.node; };
    sources.erase(std::unique(sources.begin(), sources.end(), same), sources.end());
    return sources;
  }

  void drop_awaited(std::vector<Source>& sources) const {
    std::erase_if(sources, [&](const Source& source) { return awaited_[source.node]; });
  }

  /// A thread's waits and its own work follow each other, and what it submits follows them. The
  /// first step of each stream stands for the rest.
  void add_host_order(Id node, std::vector<Source>& sources) {
    const model::Node& info = graph_.nodes[node];
    const Call& call = trace_.calls[info.call];
    Id& last = last_on_host_.try_emplace(call.thread, none).first->second;
    if (info.kind == NodeKind::resume) {
      drop_awaited(sources);
      if (sources.empty()) return;  // it waited for nothing new
      for (const Source& source : sources) awaited_[source.node] = source.tie != Tie::in_practice;
    }
    if (info.kind == NodeKind::resume || call.kind == CallKind::host_work) {
      if (last != none) sources.push_back({last, Tie::sequence});
      last = node;
      return;
    }
    const bool is_operation = info.operation != none;
    if (last == none || (is_operation && model::forks(trace_, call))) return;
    const Id stream = is_operation ? trace_.operations[info.operation].stream : call.stream;
    Id& followed = followed_.try_emplace({call.thread, stream}, none).first->second;
    if (followed != last) sources.push_back({last, Tie::host});
    followed = last;
  }

  const Trace& trace_;
  const model::OrderGraph graph_;
  std::vector<bool> awaited_;                           ///< by node: the host knows that it is over
  std::unordered_map<Id, std::vector<Source>> hidden_;  ///< what each hidden marker stands for
  std::map<Id, Id> last_on_host_;                       ///< by thread
  std::map<std::pair<Id, Id>, Id> followed_;            ///< by thread and stream: a host's step
};

}  // namespace

bool is_step_of_stream(const Trace& trace, const Call& call) {
  switch (call.kind) {
    case CallKind::event_record:
    case CallKind::dependency_record:
    case CallKind::device_record:
    case CallKind::stream_wait:
    case CallKind::device_wait:
    case CallKind::allocate_async:
    case CallKind::release_async:
      return true;
    default:
      return model::forks(trace, call);
  }
}

void each_dependency(const Trace& trace, Id first_call, Id end_call,
                     const std::function<void(Step from, Step to, Tie tie)>& visit) {
  DependencyWalk(trace, first_call, end_call).run(visit);
}

}  // namespace overlab::report
