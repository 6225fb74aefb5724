#include "sim/runtime/nodes.h"

#include <set>

namespace overlab::sim {
namespace {

/// A stream takes work that moves no bytes, and a node does not.
NodeContent work_node(cudaGraphNodeType type, std::shared_ptr<Work> work) {
  require(work != nullptr);
  return {type, std::move(work)};
}

NodeContent event_node(Runtime& runtime, cudaGraphNodeType type, cudaEvent_t event) {
  require(runtime.events.find(event) != nullptr);
  return {.type = type, .event = event};
}

}  // namespace

NodeContent kernel_node(Runtime& runtime, const cudaKernelNodeParams* what) {
  return work_node(cudaGraphNodeTypeKernel, make_launch(runtime, out(what)));
}

NodeContent copy_node(Runtime& runtime, const cudaMemcpy3DParms* what) {
  return work_node(cudaGraphNodeTypeMemcpy, make_copy(runtime, what));
}

NodeContent to_symbol_node(Runtime& runtime, const void* symbol, const void* from, std::size_t size,
                           std::size_t offset, cudaMemcpyKind kind) {
  return work_node(cudaGraphNodeTypeMemcpy,
                   make_copy_to_symbol(runtime, symbol, from, size, offset, kind));
}

NodeContent from_symbol_node(Runtime& runtime, void* to, const void* symbol, std::size_t size,
                             std::size_t offset, cudaMemcpyKind kind) {
  return work_node(cudaGraphNodeTypeMemcpy,
                   make_copy_from_symbol(runtime, to, symbol, size, offset, kind));
}

NodeContent flat_copy_node(Runtime& runtime, void* to, const void* from, std::size_t size,
                           cudaMemcpyKind kind) {
  return work_node(cudaGraphNodeTypeMemcpy, make_copy(runtime.memory, {to}, {from}, size, 1, kind));
}

NodeContent fill_node(Runtime& runtime, const cudaMemsetParams* what) {
  return work_node(cudaGraphNodeTypeMemset, make_fill(runtime.memory, out(what)));
}

NodeContent host_node(const cudaHostNodeParams* what, CpuScope::Owner owner) {
  const HostFunction function{.function = out(what).fn, .data = what->userData, .owner = owner};
  return work_node(cudaGraphNodeTypeHost, make_host_function(function));
}

NodeContent child_node(Runtime&, cudaGraph_t child) {
  return {.type = cudaGraphNodeTypeGraph, .child = child};
}

NodeContent record_node(Runtime& runtime, cudaEvent_t event) {
  return event_node(runtime, cudaGraphNodeTypeEventRecord, event);
}

NodeContent wait_node(Runtime& runtime, cudaEvent_t event) {
  return event_node(runtime, cudaGraphNodeTypeWaitEvent, event);
}

NodeContent allocation_node(Runtime& runtime, cudaGraph_t graph, cudaMemAllocNodeParams* what) {
  require(out(what).bytesize > 0);
  runtime.require_device_pool(what->poolProps);
  if (what->accessDescCount > 1) throw Unsupported{"a graph's memory that several devices share"};
  NodeContent content = runtime.graph_memory.allocation_node(graph, *what);
  what->dptr = content.allocation->params.dptr;
  return content;
}

std::vector<Edge> dependencies(Runtime& runtime, cudaGraph_t graph, const cudaGraphNode_t* nodes,
                               const cudaGraphEdgeData* data, std::size_t count) {
  std::vector<Edge> edges = runtime.graphs.edges_from(graph, nodes, data, count);
  require(std::set(nodes, nodes + count).size() == count);
  return edges;
}

void add_node(Request& request, NewPlace place, NodeContent content) {
  for (const Edge& edge : place.after) request.runtime.graphs.check_edge(edge, content.type);
  request.attach(content.work);
  *place.handle =
      request.runtime.graphs.add_node(place.graph, std::move(content), std::move(place.after));
}

void set_node(Request& request, cudaGraphNode_t node, NodeContent content) {
  request.attach(content.work);
  // The call's arguments may be the node's own, and the recorder has yet to read them.
  request.keep(request.runtime.graphs.at(node).content.shown_arguments);
  request.runtime.graphs.set_content(node, std::move(content));
}

void set_node(Request& request, cudaGraphExec_t executable, cudaGraphNode_t node,
              NodeContent content) {
  request.attach(content.work);
  update_node(request.runtime, executable, node, std::move(content));
}

}  // namespace overlab::sim
