// What a call that succeeded does to captures and graphs.
#include <driver_types.h>

#include "capture/record/state.h"

namespace overlab::record {
namespace {

const EdgeData* data_of(const Request& request, std::size_t edge) {
  return request.edge_data != nullptr ? request.edge_data + edge : nullptr;
}

}  // namespace

NodeContent Recorder::State::content_of(const Pending& pending) {
  const Request& request = pending.request;
  NodeContent content{
      .payload = request.payload,
      .attachment = pending.attachment,
      .child = request.moves_child ? graphs.find(request.child) : graphs.copy(request.child),
      .event = request.event};
  if (makes_operation(request.payload)) content.operation = operation_of(pending);
  content.operation.priority = 0;
  if (request.payload == Payload::kernel) load_kernel(pending);
  if (request.payload == Payload::allocation) {
    content.allocation = {address_of(*request.targets), request.size, Memory::device,
                          pending.call.device};
    memory.add(content.allocation);
  }
  return content;
}

bool Recorder::State::capture(Pending& pending, NodeContent content) {
  Captures::Position* at = captures.position(pending.call.stream);
  if (at == nullptr) return false;
  const auto& graph = captures.graph(at->capture);
  at->tails = {graphs.add_node(graph, std::move(content), at->tails, pending.seen.node)};
  pending.call.captured = true;
  return true;
}

void Recorder::State::launch_graph(Pending& pending) {
  const Handle executable = pending.request.executable;
  pending.call.event = pending.graph_number;
  if (captures.position(pending.call.stream) != nullptr) {
    capture(pending, {.payload = Payload::child_graph, .child = graphs.copy(executable)});
    return;
  }
  pending.launched = graphs.flat(executable);
  if (!pending.launched || pending.launched->has_unknown_nodes) {
    rows.add_limit("Some work in graphs is not seen, such as that of conditional nodes.");
  }
  if (!pending.launched) return;
  if (!pending.launched->awaited.empty() || !pending.launched->recorded.empty()) {
    rows.add_limit("A graph's event nodes are taken to wait at its start and record at its end.");
  }
  // The program may have freed these since the last launch.
  for (const Allocation& allocation : pending.launched->allocations) memory.add(allocation);
  pending.operations.reserve(pending.launched->operations.size());
  for (const Operation& operation : pending.launched->operations) queue(pending, operation);
}

void Recorder::State::add_node(Pending& pending) {
  const Request& request = pending.request;
  const auto graph = graphs.find(request.graph);
  if (!graph) return;
  graphs.add_node(graph, content_of(pending), {}, {*request.created, pending.seen.node.tag});
  for (std::size_t index = 0; index < pending.dependencies.size(); ++index) {
    graphs.set_edge(pending.dependencies[index], *request.created, data_of(request, index), true);
  }
  pending.call.captured = true;
  pending.call.event = none;
  if (request.payload == Payload::allocation) {
    pending.call.address = bounded_address(address_of(*request.targets));
    pending.call.size = request.size;
  } else if (request.payload == Payload::nothing) {
    pending.call.address = bounded_address(request.target.address);
  }
}

void Recorder::State::change_node(const Pending& pending) {
  const Request& request = pending.request;
  Node* node = graphs.edit_node(request.node, request.executable);
  if (node == nullptr) {
    rows.add_limit("A change that " + std::string(request.name) + " made is not seen.");
    return;
  }
  int priority = node->content.operation.priority;
  if (const auto given = request.attributes.priority) priority = options.clamp_priority(*given);
  if (const Node* original = graphs.edit_node(request.other_node, nullptr)) {
    priority = original->content.operation.priority;
  }
  if (request.verb == Verb::node_enable) node->enabled = request.flags != 0;
  if (request.verb == Verb::node_set) update_content(*node, content_of(pending));
  node->content.operation.priority = priority;
}

void Recorder::State::apply_to_graphs(Pending& pending) {
  const Request& request = pending.request;
  const std::vector<Handle>& listed = pending.seen.nodes;
  Call& call = pending.call;
  switch (request.verb) {
    case Verb::capture_begin: {
      const auto given = graphs.find(request.graph);
      captures.begin(call.stream, pending.hidden ? none : call.thread,
                     given ? given : std::make_shared<Graph>(),
                     graphs.node_ids(request.nodes, request.count));
      break;
    }
    case Verb::capture_end: {
      auto graph = captures.end(call.stream);
      if (request.created != nullptr) call.event = graphs.name(*request.created, std::move(graph));
      break;
    }
    case Verb::capture_info:
      if (const Captures::Position* at = captures.position(call.stream); at && request.created) {
        graphs.name(*request.created, captures.graph(at->capture));
      }
      break;
    case Verb::capture_update:
      if (Captures::Position* at = captures.position(call.stream)) {
        if (request.flags == cudaStreamSetCaptureDependencies) at->tails.clear();
        append_new(at->tails, graphs.node_ids(request.nodes, request.count));
        call.captured = true;
      }
      break;
    case Verb::graph_create:
      graphs.add(*request.created, std::make_shared<Graph>());
      break;
    case Verb::graph_clone:
      graphs.add(*request.created, graphs.copy(request.graph));
      graphs.name_nodes(*request.created, listed.data(), listed.size());
      break;
    case Verb::child_graph_get:
      if (const Node* node = graphs.edit_node(request.node, nullptr)) {
        graphs.name(*request.created, node->content.child);
        graphs.name_nodes(*request.created, listed.data(), listed.size());
      }
      break;
    case Verb::instantiate: {
      auto graph = graphs.copy(request.graph);
      if (graph) graph->node_priorities = request.flags & cudaGraphInstantiateFlagUseNodePriority;
      call.event = graphs.add(*request.created, std::move(graph));
      break;
    }
    case Verb::graph_destroy:
    case Verb::executable_destroy: {
      const Handle handle = request.executable ? request.executable : request.graph;
      call.event = pending.graph_number;
      if (graphs.number(handle) == call.event) graphs.destroy(handle);
      break;
    }
    case Verb::node_add:
      add_node(pending);
      break;
    case Verb::node_set:
    case Verb::node_enable:
    case Verb::node_attributes:
      change_node(pending);
      break;
    case Verb::node_destroy:
      graphs.destroy_node(request.node);
      break;
    case Verb::nodes_list:
      if (request.nodes) graphs.name_nodes(request.graph, request.nodes, *request.counted);
      break;
    case Verb::edges_add:
    case Verb::edges_remove:
      for (std::size_t index = 0; index < request.count; ++index) {
        graphs.set_edge(request.nodes[index], request.next_nodes[index], data_of(request, index),
                        request.verb == Verb::edges_add);
      }
      break;
    case Verb::executable_update:
      graphs.update(request.executable, request.graph);
      break;
    case Verb::graph_launch:
      launch_graph(pending);
      break;
    default:
      break;
  }
}

}  // namespace overlab::record
