#include "judge/order/knowledge.h"

#include <algorithm>

namespace overlab::analysis {
namespace {

using model::NodeKind;

/// From call `from` on, the host knows of everything that leads to `node`.
struct News {
  Id from;
  Id node;
};

/// Once it has begun, a host function can set a flag that the host is watching. Only a round with
/// the device delayed tells that from luck, so it is taken at its word here.
Id first_call_after(const Trace& trace, const Operation& function, Id end_call) {
  const auto next =
      std::partition_point(trace.calls.begin() + function.call + 1, trace.calls.begin() + end_call,
                           [&](const Call& c) { return c.start <= function.start; });
  return next - trace.calls.begin();
}

std::vector<News> news_of(const Trace& trace, const model::OrderGraph& graph, Nanos end) {
  std::vector<News> news;
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    const model::Node& node = graph.nodes[id];
    if (node.kind == NodeKind::resume) {
      const Id returned = trace.calls[node.call].returned_before;
      news.push_back({returned == none ? node.call + 1 : std::max(returned, node.call + 1), id});
    } else if (node.kind == NodeKind::operation) {
      const Operation& operation = trace.operations[node.operation];
      if (operation.kind == OperationKind::host_function && operation.timed &&
          operation.start <= end) {
        news.push_back({first_call_after(trace, operation, graph.nodes.back().call + 1), id});
      }
    }
  }
  std::ranges::stable_sort(news, {}, &News::from);
  return news;
}

}  // namespace

Knowledge::Knowledge(const Trace& trace, const model::OrderGraph& graph, Through through, Nanos end)
    : known_from_(graph.nodes.size(), none), learnt_by_(graph.nodes.size(), none) {
  std::vector<Id> stack;
  for (const News& news : news_of(trace, graph, end)) {
    const model::Node& source = graph.nodes[news.node];
    // Costs are blamed on waits, which must not depend on when a host function happened to run.
    if (source.kind != NodeKind::resume && through == Through::all_edges) continue;
    const auto learn = [&](Id node) {
      if (ever_known(node)) return;
      known_from_[node] = news.from;
      if (source.kind == NodeKind::resume) learnt_by_[node] = source.call;
      stack.push_back(node);
    };
    learn(news.node);
    while (!stack.empty()) {
      const Id node = stack.back();
      stack.pop_back();
      for (const model::Edge& edge : graph.edges_into(node)) {
        if (!edge.guaranteed && through == Through::guaranteed_edges) continue;
        if (graph.nodes[edge.from].on_device()) learn(edge.from);
      }
    }
  }
}

}  // namespace overlab::analysis
