#include "record/graph.h"

#include <algorithm>
#include <queue>

namespace overlab::record {
namespace {

/// Appends the graph's operations, each root following `before`, and returns those that end it.
std::vector<Id> append(const Graph& graph, const std::vector<Id>& before, FlatGraph& flat);

std::vector<Id> append(const Node& node, std::vector<Id> before, FlatGraph& flat) {
  const NodeContent& content = node.content;
  if (!node.enabled) return before;
  if (content.child) return append(*content.child, before, flat);
  if (content.payload == Payload::event_wait) flat.awaited.push_back(content.event);
  if (content.payload == Payload::event_record) flat.recorded.push_back(content.event);
  if (content.payload == Payload::unknown) flat.has_unknown_nodes = true;
  if (!makes_operation(content.payload)) return before;

  flat.operations.push_back(content.operation);
  flat.operations.back().after = std::move(before);
  flat.attachments.push_back(content.attachment);
  flat.tags.push_back(node.tag);
  return {static_cast<Id>(flat.operations.size() - 1)};
}

std::vector<Id> append(const Graph& graph, const std::vector<Id>& before, FlatGraph& flat) {
  const std::size_t count = graph.nodes.size();
  std::vector<std::vector<Id>> followers(count);
  std::vector<std::size_t> waiting(count);
  std::priority_queue<Id, std::vector<Id>, std::greater<>> ready;
  for (Id id = 0; id < count; ++id) {
    if (graph.nodes[id].destroyed) continue;
    waiting[id] = graph.nodes[id].after.size();
    for (const Id earlier : graph.nodes[id].after) followers[earlier].push_back(id);
    if (waiting[id] == 0) ready.push(id);
  }
  if (ready.empty()) return before;

  std::vector<std::vector<Id>> ends(count);
  std::vector<Id> leaves;
  while (!ready.empty()) {
    const Id id = ready.top();
    ready.pop();
    const Node& node = graph.nodes[id];
    std::vector<Id> after = node.after.empty() ? before : std::vector<Id>();
    for (const Id earlier : node.after) merge_into(after, ends[earlier]);
    ends[id] = append(node, std::move(after), flat);
    if (followers[id].empty()) merge_into(leaves, ends[id]);
    for (const Id follower : followers[id]) {
      if (--waiting[follower] == 0) ready.push(follower);
    }
  }
  return leaves;
}

}  // namespace

FlatGraph flatten(const Graph& graph) {
  FlatGraph flat;
  append(graph, {}, flat);
  return flat;
}

bool makes_operation(Payload payload) {
  return payload == Payload::kernel || payload == Payload::copy || payload == Payload::fill ||
         payload == Payload::host_function;
}

void merge_into(std::vector<Id>& set, const std::vector<Id>& more) {
  for (const Id id : more) {
    const auto place = std::lower_bound(set.begin(), set.end(), id);
    if (place == set.end() || *place != id) set.insert(place, id);
  }
}

}  // namespace overlab::record
