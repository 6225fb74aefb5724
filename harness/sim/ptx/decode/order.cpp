// A warp always runs the lanes at the lowest segment, so the order decides where lanes that have
// parted meet again. nvcc's own order will not do, since it moves rare blocks to the end. Here
// every edge but a loop's goes forwards, and a loop's segments stand together, so that lanes which
// leave a loop wait for the rest.
#include <algorithm>
#include <numeric>

#include "sim/ptx/decode/passes.h"

namespace overlab::ptx {
namespace {

constexpr std::size_t deepest_loop = 32;

std::vector<u32*> successors(Segment& segment) {
  std::vector<u32*> edges;
  for (u32& target : segment.table) edges.push_back(&target);
  if (segment.ending == Ending::branch) edges.push_back(&segment.target);
  if (segment.ending != Ending::ret && segment.ending != Ending::exit &&
      segment.ending != Ending::indexed_branch) {
    edges.push_back(&segment.next);
  }
  return edges;
}

std::vector<u32> reverse_postorder(std::vector<Segment>& segments) {
  struct Visit {
    u32 segment;
    std::vector<u32*> edges;
    std::size_t followed = 0;
  };
  std::vector<u32> order;
  std::vector<bool> seen(segments.size());
  std::vector<Visit> path = {{0, successors(segments[0])}};
  seen[0] = true;
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.followed == visit.edges.size()) {
      order.push_back(visit.segment);
      path.pop_back();
    } else if (const u32 next = *visit.edges[visit.followed++]; !seen[next]) {
      seen[next] = true;
      path.push_back({next, successors(segments[next])});
    }
  }
  std::ranges::reverse(order);
  return order;
}

void rearrange(std::vector<Segment>& segments, const std::vector<u32>& order) {
  std::vector<u32> new_index(segments.size());
  for (u32 i = 0; i < order.size(); ++i) new_index[order[i]] = i;
  std::vector<Segment> arranged;
  arranged.reserve(order.size());
  for (const u32 old : order) {
    for (u32* edge : successors(segments[old])) *edge = new_index[*edge];
    arranged.push_back(std::move(segments[old]));
  }
  segments = std::move(arranged);
}

/// For each segment, the heads of the loops around it, outermost first. The segments must be in
/// reverse postorder.
std::vector<std::vector<u32>> enclosing_loops(std::vector<Segment>& segments) {
  std::vector<std::vector<u32>> predecessors(segments.size());
  for (u32 from = 0; from < segments.size(); ++from) {
    for (const u32* edge : successors(segments[from])) predecessors[*edge].push_back(from);
  }
  std::vector<std::vector<u32>> heads(segments.size());
  for (u32 head = 0; head < segments.size(); ++head) {
    if (heads[head].size() >= deepest_loop) continue;
    // The loop is whatever leads back to the head without passing through it.
    std::vector<u32> pending = predecessors[head];
    while (!pending.empty()) {
      const u32 member = pending.back();
      pending.pop_back();
      if (member < head || (!heads[member].empty() && heads[member].back() == head)) continue;
      heads[member].push_back(head);
      pending.insert(pending.end(), predecessors[member].begin(), predecessors[member].end());
    }
  }
  return heads;
}

}  // namespace

std::vector<Loop> order_segments(Function& function) {
  std::vector<Segment>& segments = function.segments;
  rearrange(segments, reverse_postorder(segments));

  const std::vector<std::vector<u32>> heads = enclosing_loops(segments);
  std::vector<std::vector<u32>> keys = heads;
  for (u32 i = 0; i < keys.size(); ++i) keys[i].push_back(i);
  std::vector<u32> order(segments.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](u32 a, u32 b) { return keys[a] < keys[b]; });
  rearrange(segments, order);

  constexpr Loop no_loop = {.first = ~u32{0}, .last = 0};
  std::vector<Loop> by_head(segments.size(), no_loop);
  for (u32 i = 0; i < order.size(); ++i) {
    for (const u32 head : heads[order[i]]) by_head[head] = {std::min(by_head[head].first, i), i};
  }
  std::vector<Loop> innermost;
  for (const u32 old : order) {
    innermost.push_back(heads[old].empty() ? no_loop : by_head[heads[old].back()]);
  }
  return innermost;
}

}  // namespace overlab::ptx
