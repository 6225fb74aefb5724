// What a call that succeeded does to captures and graphs.
#include <driver_types.h>

#include "record/state.h"

namespace overlab::record {

NodeContent Recorder::State::content_of(const Pending& pending) {
  const Request& request = pending.request;
  NodeContent content{.payload = request.payload,
                      .attachment = pending.attachment,
                      .child = graphs.copy(request.child),
                      .event = request.event};
  if (makes_operation(request.payload)) content.operation = operation_of(pending);
  if (request.payload == Payload::kernel) load_kernel(pending);
  if (request.payload == Payload::allocation) {
    memory.add({address_of(*request.targets), request.size, Memory::device, pending.call.device});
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
  pending.operations.reserve(pending.launched->operations.size());
  for (const Operation& operation : pending.launched->operations) queue(pending, operation);
}

void Recorder::State::apply_to_graphs(Pending& pending) {
  const Request& request = pending.request;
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
      if (request.created == nullptr) break;
      const Handle made = *request.created;
      const bool known = graph && graphs.find(made) == graph;
      call.event = known ? graphs.number(made) : graphs.add(made, std::move(graph));
      break;
    }
    case Verb::capture_update:
      if (Captures::Position* at = captures.position(call.stream)) {
        if (request.flags == cudaStreamSetCaptureDependencies) at->tails.clear();
        merge_into(at->tails, graphs.node_ids(request.nodes, request.count));
        call.captured = true;
      }
      break;
    case Verb::graph_create:
      graphs.add(*request.created, std::make_shared<Graph>());
      break;
    case Verb::graph_clone:
      graphs.add(*request.created, graphs.copy(request.graph));
      break;
    case Verb::instantiate:
      call.event = graphs.add(*request.created, graphs.copy(request.graph));
      break;
    case Verb::graph_destroy:
    case Verb::executable_destroy: {
      const Handle handle = request.executable ? request.executable : request.graph;
      call.event = pending.graph_number;
      if (graphs.number(handle) == call.event) graphs.destroy(handle);
      break;
    }
    case Verb::node_add:
      if (const auto graph = graphs.find(request.graph)) {
        graphs.add_node(graph, content_of(pending), graphs.node_ids(request.nodes, request.count),
                        {*request.created, pending.seen.node.tag});
        call.captured = true;
        call.event = none;
      }
      break;
    case Verb::node_set:
    case Verb::node_enable: {
      Node* node = graphs.edit_node(request.node, request.executable);
      if (node == nullptr) {
        rows.add_limit("A change that " + std::string(request.name) + " made is not seen.");
      } else if (request.verb == Verb::node_enable) {
        node->enabled = request.flags != 0;
      } else {
        node->content = content_of(pending);
      }
      break;
    }
    case Verb::node_destroy:
      graphs.destroy_node(request.node);
      break;
    case Verb::node_find_in_clone:
      graphs.name_clone(*request.created, request.node, request.graph);
      break;
    case Verb::nodes_list:
      if (request.nodes) graphs.name_nodes(request.graph, request.nodes, *request.counted);
      break;
    case Verb::edges_add:
      graphs.set_edges(request, true);
      break;
    case Verb::edges_remove:
      graphs.set_edges(request, false);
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
