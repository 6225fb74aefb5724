#include "capture/record/graph.h"

#include <algorithm>
#include <queue>

namespace overlab::record {
namespace {

bool awaits_end(const Node& node, Id earlier) {
  return !std::ranges::binary_search(node.after_start, earlier);
}

/// Appends the graph's operations, each root following `before`, and returns those that end it.
std::vector<Id> append(const Graph& graph, const std::vector<Id>& before, FlatGraph& flat);

std::vector<Id> append(const Node& node, std::vector<Id> before, FlatGraph& flat) {
  const NodeContent& content = node.content;
  if (!node.enabled) return before;
  if (content.child) return append(*content.child, before, flat);
  if (content.payload == Payload::event_wait) flat.awaited.push_back(content.event);
  if (content.payload == Payload::event_record) flat.recorded.push_back({content.event, before});
  if (content.payload == Payload::allocation) flat.allocations.push_back(content.allocation);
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

  std::vector<std::vector<Id>> starts(count);  // the operations that each node follows
  std::vector<std::vector<Id>> ends(count);
  std::vector<Id> leaves;
  while (!ready.empty()) {
    const Id id = ready.top();
    ready.pop();
    const Node& node = graph.nodes[id];
    if (node.after.empty()) starts[id] = before;
    for (const Id earlier : node.after) {
      merge_into(starts[id], awaits_end(node, earlier) ? ends[earlier] : starts[earlier]);
    }
    ends[id] = append(node, starts[id], flat);
    const auto awaits_this = [&](Id follower) { return awaits_end(graph.nodes[follower], id); };
    if (std::ranges::none_of(followers[id], awaits_this)) merge_into(leaves, ends[id]);
    for (const Id follower : followers[id]) {
      if (--waiting[follower] == 0) ready.push(follower);
    }
  }
  return leaves;
}

}  // namespace

std::shared_ptr<Graph> copy_of(const Graph& graph) {
  auto copy = std::make_shared<Graph>(Graph{graph.nodes, &graph});
  for (Node& node : copy->nodes) {
    if (node.content.child) node.content.child = copy_of(*node.content.child);
  }
  return copy;
}

Graph* find_copy(Graph& graph, const Graph* original) {
  if (graph.original == original) return &graph;
  for (const Node& node : graph.nodes) {
    if (!node.content.child) continue;
    if (Graph* found = find_copy(*node.content.child, original)) return found;
  }
  return nullptr;
}

FlatGraph flatten(const Graph& graph) {
  FlatGraph flat;
  append(graph, {}, flat);
  for (Operation& operation : flat.operations) {
    const bool has_own = graph.node_priorities && operation.kind == OperationKind::kernel;
    if (!has_own) operation.priority = stream_priority;
  }
  return flat;
}

bool makes_operation(Payload payload) {
  return payload == Payload::kernel || payload == Payload::copy || payload == Payload::fill ||
         payload == Payload::host_function;
}

void append_new(std::vector<Id>& list, const std::vector<Id>& more) {
  for (const Id id : more) {
    if (std::ranges::find(list, id) == list.end()) list.push_back(id);
  }
}

void merge_into(std::vector<Id>& set, const std::vector<Id>& more) {
  for (const Id id : more) {
    const auto place = std::lower_bound(set.begin(), set.end(), id);
    if (place == set.end() || *place != id) set.insert(place, id);
  }
}

}  // namespace overlab::record
