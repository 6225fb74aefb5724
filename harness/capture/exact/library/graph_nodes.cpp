#include "capture/exact/library/graph_nodes.h"

#include <cuda.h>

#include "capture/callbacks/driver.h"

namespace overlab::exact {
namespace {

/// Calls `visit(handle, node)` for the nodes of one type. CUDA lists nodes as they were made.
void for_each_pair(const std::vector<record::Handle>& all, CUgraphNodeType wanted,
                   record::Graph& copy, record::Payload payload, auto visit) {
  std::vector<record::Handle> handles;
  for (const record::Handle handle : all) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    record::driver::call("cuGraphNodeGetType", handle, &type);
    if (type == wanted) handles.push_back(handle);
  }
  std::vector<record::Node*> nodes;
  for (record::Node& node : copy.nodes) {
    if (node.content.payload == payload) nodes.push_back(&node);
  }
  if (nodes.size() != handles.size()) return;
  for (std::size_t index = 0; index < nodes.size(); ++index) visit(handles[index], *nodes[index]);
}

}  // namespace

void tag_kernel_nodes(record::Handle graph, record::Graph& copy) {
  const std::vector<record::Handle> all = record::driver::graph_nodes(graph);
  for_each_pair(
      all, CU_GRAPH_NODE_TYPE_KERNEL, copy, record::Payload::kernel,
      [](record::Handle handle, record::Node& node) { node.tag = record::address_of(handle); });
  for_each_pair(all, CU_GRAPH_NODE_TYPE_GRAPH, copy, record::Payload::child_graph,
                [](record::Handle handle, record::Node& node) {
                  record::Handle child = nullptr;
                  record::driver::call("cuGraphChildGraphNodeGetGraph", handle, &child);
                  if (child != nullptr && node.content.child) {
                    tag_kernel_nodes(child, *node.content.child);
                  }
                });
}

}  // namespace overlab::exact
