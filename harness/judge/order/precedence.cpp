#include "judge/order/precedence.h"

#include <algorithm>

#include "model/order.h"

namespace overlab::analysis {

using model::Cause;

Precedence::Precedence(const Trace& trace, const model::OrderGraph& graph,
                       const Knowledge* knowledge)
    : graph_(graph), knowledge_(knowledge), places_(graph.nodes.size()) {
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    const model::Node& node = graph.nodes[id];
    if (!node.on_device()) continue;
    // A marker with no submit edge only gathers work for the host to wait for.
    const auto edges = graph.edges_into(id);
    if (std::ranges::find(edges, Cause::submit, &model::Edge::cause) == edges.end()) continue;

    const Call& call = trace.calls[node.call];
    const Id own = node.operation == none ? none : trace.operations[node.operation].stream;
    places_[id].chain = own != none ? own : call.stream;
    merge_edges(id);
    if (model::forks(trace, call)) {
      place_launch(id, call.operation_count);
      id += call.operation_count + 1;
    }
  }
}

void Precedence::place_launch(Id begin, Id operations) {
  const Id end = begin + operations + 1;
  places_[end] = places_[begin];
  launches_.resize(places_.size());
  std::vector<Id> last_of_chain;
  for (Id id = begin + 1; id < end; ++id) {
    launches_[id] = {begin, end};
    Place& place = places_[id];
    for (const model::Edge& edge : graph_.edges_into(id)) {
      const Id chain = places_[edge.from].chain;
      if (edge.from != begin && last_of_chain[chain] == edge.from) place.chain = chain;
    }
    if (place.chain == none) {
      place.chain = last_of_chain.size();
      last_of_chain.emplace_back();
    }
    last_of_chain[place.chain] = id;
    merge_edges(id);
  }
}

void Precedence::merge_edges(Id node) {
  Place& place = places_[node];
  const auto counts = [&](const model::Edge& edge) {
    return edge.guaranteed && graph_.nodes[edge.from].on_device() &&
           edge.from != launch_around(node).begin;
  };
  bool crosses = false;
  for (const model::Edge& edge : graph_.edges_into(node)) {
    if (!counts(edge)) continue;
    if (places_[edge.from].chain == place.chain && edge.cause != Cause::event && place.clock == 0) {
      place.clock = places_[edge.from].clock;
    } else {
      crosses = true;
    }
  }
  if (!crosses) return;

  scratch_.clear();
  for (const model::Edge& edge : graph_.edges_into(node)) {
    if (!counts(edge)) continue;
    const Place& earlier = places_[edge.from];
    scratch_.push_back({earlier.chain, edge.from});
    scratch_.insert(scratch_.end(), clocks_[earlier.clock].begin(), clocks_[earlier.clock].end());
  }
  std::erase_if(scratch_, [&](const Tick& tick) {
    return tick.chain == place.chain || tick.chain == none || known_before(tick.node, node);
  });
  std::ranges::sort(scratch_, [](const Tick& a, const Tick& b) {
    return a.chain != b.chain ? a.chain < b.chain : a.node > b.node;
  });
  const auto same_chain = [](const Tick& a, const Tick& b) { return a.chain == b.chain; };
  scratch_.erase(std::unique(scratch_.begin(), scratch_.end(), same_chain), scratch_.end());
  if (scratch_ == clocks_[place.clock]) return;
  place.clock = clocks_.size();
  clocks_.push_back(scratch_);
}

bool Precedence::ordered(Id first, Id second) const {
  if (first >= second) return false;
  if (known_before(first, second)) return true;
  const Launch a = launch_around(first);
  const Launch b = launch_around(second);
  if (a.begin == b.begin) return follows(first, second);
  const Id from = a.end != none ? a.end : first;
  const Id to = b.begin != none ? b.begin : second;
  return from <= to && follows(from, to);
}

bool Precedence::follows(Id first, Id second) const {
  const Id chain = places_[first].chain;
  if (chain == none) return false;
  if (chain == places_[second].chain) return true;
  const Clock& clock = clocks_[places_[second].clock];
  const auto tick = std::ranges::lower_bound(clock, chain, {}, &Tick::chain);
  return tick != clock.end() && tick->chain == chain && tick->node >= first;
}

}  // namespace overlab::analysis
