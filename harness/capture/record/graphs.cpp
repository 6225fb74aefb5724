#include "capture/record/graphs.h"

#include "capture/record/pairing.h"

namespace overlab::record {
namespace {

/// The graph without its destroyed nodes, whose others go into `alive`.
Shape shape_of(Graph& graph, std::vector<Node*>& alive) {
  std::vector<Id> places;
  for (Node& node : graph.nodes) {
    places.push_back(alive.size());
    if (!node.destroyed) alive.push_back(&node);
  }
  Shape shape;
  for (const Node* node : alive) {
    for (Id& earlier : shape.emplace_back(node->after)) earlier = places[earlier];
  }
  return shape;
}

/// Takes what the nodes do from `newer`, which has the same shape and is shared with nothing.
void take_contents(Graph& graph, Graph& newer) {
  std::vector<Node*> nodes;
  std::vector<Node*> sources;
  const Pairing pairing = pair_nodes(shape_of(graph, nodes), shape_of(newer, sources));
  if (!pairing.same_shape) {
    graph.nodes = std::move(newer.nodes);  // CUDA has accepted it all the same
    return;
  }
  for (const auto& [source, place] : pairing.pairs) {
    update_content(*nodes[place], std::move(sources[source]->content));
  }
}

}  // namespace

void update_content(Node& node, NodeContent newer) {
  if (node.content.child && newer.child) {
    take_contents(*node.content.child, *newer.child);
  } else {
    node.content = std::move(newer);
  }
}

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
  return graph ? copy_of(*graph) : nullptr;
}

Id Graphs::number(Handle handle) const {
  const auto found = entries_.find(handle);
  return found == entries_.end() ? none : found->second.number;
}

Id Graphs::name(Handle handle, std::shared_ptr<Graph> graph) {
  return graph && find(handle) == graph ? number(handle) : add(handle, std::move(graph));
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
    if (found != places_.end()) append_new(ids, {found->second.id});
  }
  return ids;
}

Node* Graphs::edit_node(Handle node, Handle executable) {
  const auto place = places_.find(node);
  if (place == places_.end()) return nullptr;
  Graph* graph = place->second.graph.lock().get();
  if (executable != nullptr) {
    const auto entry = entries_.find(executable);
    if (entry == entries_.end()) return nullptr;
    entry->second.flat.reset();
    Graph& whole = *entry->second.graph;
    graph = graph != nullptr ? find_copy(whole, graph) : &whole;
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

void Graphs::set_edge(Handle from, Handle to, const EdgeData* data, bool present) {
  Node* later = edit_node(to, nullptr);
  if (later == nullptr || edit_node(from, nullptr) == nullptr) return;
  const Place& earlier = places_.at(from);
  if (earlier.graph.lock() != places_.at(to).graph.lock()) return;
  if (present) {
    append_new(later->after, {earlier.id});
    if (data != nullptr && data->awaits_only_start()) merge_into(later->after_start, {earlier.id});
  } else {
    std::erase(later->after, earlier.id);
    std::erase(later->after_start, earlier.id);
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

void Graphs::update(Handle executable, Handle graph) {
  const auto entry = entries_.find(executable);
  const auto newer = copy(graph);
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
