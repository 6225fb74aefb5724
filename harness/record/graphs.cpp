#include "record/graphs.h"

namespace overlab::record {
namespace {

/// Takes what the nodes do from `newer`, which has the same shape.
void take_contents(Graph& graph, const Graph& newer) {
  if (graph.nodes.size() != newer.nodes.size()) {
    graph = newer;
    return;
  }
  for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
    Node& node = graph.nodes[id];
    const Node& source = newer.nodes[id];
    node = {source.content, source.after, node.tag, node.enabled, source.destroyed};
  }
}

}  // namespace

Id Graphs::add(Handle handle, std::shared_ptr<Graph> graph) {
  if (!graph) {
    entries_.erase(handle);
    return none;
  }
  entries_[handle] = {next_number_, std::move(graph)};
  return next_number_++;
}

std::shared_ptr<Graph> Graphs::find(Handle handle) const {
  const auto found = entries_.find(handle);
  return found == entries_.end() ? nullptr : found->second.graph;
}

std::shared_ptr<Graph> Graphs::copy(Handle handle) const {
  const auto graph = find(handle);
  return graph ? std::make_shared<Graph>(*graph) : nullptr;
}

Id Graphs::number(Handle handle) const {
  const auto found = entries_.find(handle);
  return found == entries_.end() ? none : found->second.number;
}

void Graphs::destroy(Handle handle) { entries_.erase(handle); }

Id Graphs::add_node(const std::shared_ptr<Graph>& graph, NodeContent content, std::vector<Id> after,
                    const NewNode& made) {
  const auto id = static_cast<Id>(graph->nodes.size());
  std::erase_if(after, [&](Id earlier) { return earlier >= id; });
  graph->nodes.push_back({std::move(content), std::move(after), made.tag});
  if (made.handle != nullptr) places_[made.handle] = {graph, id};
  return id;
}

std::vector<Id> Graphs::node_ids(const Handle* nodes, std::size_t count) const {
  std::vector<Id> ids;
  for (std::size_t index = 0; index < count; ++index) {
    const auto found = places_.find(nodes[index]);
    if (found != places_.end()) merge_into(ids, {found->second.id});
  }
  return ids;
}

Node* Graphs::edit_node(Handle node, Handle executable) {
  const auto place = places_.find(node);
  if (place == places_.end()) return nullptr;
  std::shared_ptr<Graph> graph = place->second.graph.lock();
  if (executable != nullptr) {
    graph = find(executable);
    if (graph) entries_.at(executable).flat.reset();
  }
  const Id id = place->second.id;
  return graph && id < graph->nodes.size() ? &graph->nodes[id] : nullptr;
}

void Graphs::destroy_node(Handle node) {
  Node* doomed = edit_node(node, nullptr);
  if (doomed == nullptr) return;
  *doomed = {.destroyed = true};
  const Place place = places_.extract(node).mapped();
  const auto graph = place.graph.lock();
  for (Node& other : graph->nodes) std::erase(other.after, place.id);
}

void Graphs::set_edges(const Request& request, bool present) {
  for (std::size_t index = 0; index < request.count; ++index) {
    Node* later = edit_node(request.next_nodes[index], nullptr);
    if (later == nullptr || edit_node(request.nodes[index], nullptr) == nullptr) continue;
    const Place& earlier = places_.at(request.nodes[index]);
    if (earlier.graph.lock() != places_.at(request.next_nodes[index]).graph.lock()) continue;
    if (present) {
      merge_into(later->after, {earlier.id});
    } else {
      std::erase(later->after, earlier.id);
    }
  }
}

void Graphs::name_nodes(Handle graph, const Handle* nodes, std::size_t count) {
  const auto found = find(graph);
  if (!found) return;
  std::size_t index = 0;
  for (Id id = 0; id < found->nodes.size() && index < count; ++id) {
    if (found->nodes[id].destroyed) continue;
    Place& place = places_[nodes[index++]];
    if (place.graph.lock() != found) place = {found, id};
  }
}

void Graphs::name_clone(Handle clone, Handle original, Handle graph) {
  if (!places_.contains(original)) return;
  const Id id = places_.at(original).id;
  places_[clone] = {find(graph), id};
}

void Graphs::update(Handle executable, Handle graph) {
  const auto entry = entries_.find(executable);
  const auto newer = find(graph);
  if (entry == entries_.end() || !newer) return;
  take_contents(*entry->second.graph, *newer);
  entry->second.flat.reset();
}

std::shared_ptr<const FlatGraph> Graphs::flat(Handle executable) {
  const auto found = entries_.find(executable);
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  if (!entry.flat) entry.flat = std::make_shared<FlatGraph>(flatten(*entry.graph));
  return entry.flat;
}

}  // namespace overlab::record
