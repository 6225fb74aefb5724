// Reading and changing a graph's shape.
#include <algorithm>

#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// An edge with both of its ends.
struct Link {
  cudaGraphNode_t from = nullptr;
  cudaGraphNode_t to = nullptr;
  cudaGraphEdgeData data{};
};

/// The arrays that a call fills. Any may be null, and if all are, the call only counts.
struct Columns {
  cudaGraphNode_t* from = nullptr;
  cudaGraphNode_t* to = nullptr;
  cudaGraphEdgeData* data = nullptr;
};

void list(const std::vector<Link>& links, Columns columns, std::size_t* count) {
  const std::size_t room = out(count);
  if (columns.from == nullptr && columns.to == nullptr) {
    require(columns.data == nullptr);
    *count = links.size();
    return;
  }
  require(room > 0);
  for (std::size_t i = 0; i < room; ++i) {
    const Link link = i < links.size() ? links[i] : Link{};
    require(columns.data != nullptr || is_plain(link.data), cudaErrorLossyQuery);
    if (columns.from != nullptr) columns.from[i] = link.from;
    if (columns.to != nullptr) columns.to[i] = link.to;
    if (columns.data != nullptr) columns.data[i] = link.data;
  }
  *count = std::min(room, links.size());
}

void list(const std::vector<cudaGraphNode_t>& nodes, cudaGraphNode_t* array, std::size_t* count) {
  std::vector<Link> links;
  for (cudaGraphNode_t node : nodes) links.push_back({node});
  list(links, {.from = array}, count);
}

std::vector<Link> links_into(Graphs& graphs, std::span<const cudaGraphNode_t> nodes) {
  std::vector<Link> links;
  for (cudaGraphNode_t node : nodes) {
    for (const Edge& edge : graphs.at(node).after) links.push_back({edge.from, node, edge.data});
  }
  return links;
}

/// The arguments of the calls that add and remove edges.
struct EdgeList {
  cudaGraph_t graph;
  const cudaGraphNode_t* from;
  const cudaGraphNode_t* to;
  const cudaGraphEdgeData* data;
  std::size_t count;
};

/// The edge at this index, whose nodes must be the graph's.
Edge edge_at(Graphs& graphs, const EdgeList& edges, std::size_t index) {
  require(edges.from != nullptr && edges.to != nullptr);
  require(graphs.at(edges.to[index]).graph == edges.graph);
  const cudaGraphEdgeData* data = edges.data != nullptr ? edges.data + index : nullptr;
  return graphs.edges_from(edges.graph, edges.from + index, data, 1).front();
}

}  // namespace

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve_on_host(__func__, [&](Request& request) {
    list(request.runtime.graphs.at(graph).nodes, nodes, count);
  });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve_on_host(__func__, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    std::vector<cudaGraphNode_t> roots = graphs.at(graph).nodes;
    std::erase_if(roots, [&](cudaGraphNode_t node) { return !graphs.at(node).after.empty(); });
    list(roots, nodes, count);
  });
}

cudaError_t NEWEST(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from,
                                           cudaGraphNode_t* to, cudaGraphEdgeData* data,
                                           size_t* count) {
  return serve_on_host(__func__, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    require((from == nullptr) == (to == nullptr));
    std::vector<Link> links = links_into(graphs, graphs.at(graph).nodes);
    std::ranges::stable_sort(links, {}, &Link::from);  // handles rise in the order of their making
    list(links, {from, to, data}, count);
  });
}

cudaError_t NEWEST(cudaGraphNodeGetDependencies, _v2)(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                      cudaGraphEdgeData* data, size_t* count) {
  return serve_on_host(__func__, [&](Request& request) {
    list(links_into(request.runtime.graphs, {&node, 1}), {.from = nodes, .data = data}, count);
  });
}

cudaError_t NEWEST(cudaGraphNodeGetDependentNodes, _v2)(cudaGraphNode_t node,
                                                        cudaGraphNode_t* nodes,
                                                        cudaGraphEdgeData* data, size_t* count) {
  return serve_on_host(__func__, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    std::vector<Link> links = links_into(graphs, graphs.at(graphs.at(node).graph).nodes);
    std::erase_if(links, [&](const Link& link) { return link.from != node; });
    list(links, {.to = nodes, .data = data}, count);
  });
}

cudaError_t NEWEST(cudaGraphAddDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                  const cudaGraphNode_t* to,
                                                  const cudaGraphEdgeData* data, size_t count) {
  const EdgeList edges{graph, from, to, data, count};
  return serve(__func__, edges, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    graphs.at(graph);
    for (std::size_t i = 0; i < count; ++i) {
      const Edge edge = edge_at(graphs, edges, i);
      Node& later = graphs.at(to[i]);
      require(edge.from != to[i] && !has_edge_from(later.after, edge.from));
      graphs.check_edge(edge, later.content.type);
      later.after.push_back(edge);
    }
  });
}

cudaError_t NEWEST(cudaGraphRemoveDependencies, _v2)(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                     const cudaGraphNode_t* to,
                                                     const cudaGraphEdgeData* data, size_t count) {
  const EdgeList edges{graph, from, to, data, count};
  return serve(__func__, edges, [&](Request& request) {
    Graphs& graphs = request.runtime.graphs;
    require(!graphs.at(graph).has_memory_nodes, cudaErrorNotSupported);
    for (std::size_t i = 0; i < count; ++i) {
      const Edge doomed = edge_at(graphs, edges, i);
      const auto is_doomed = [&](const Edge& edge) { return edge.from == doomed.from; };
      require(std::erase_if(graphs.at(to[i]).after, is_doomed) == 1);
    }
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return serve(__func__, cudaGraphDestroyNode_v10000_params{node},
               [&](Request& request) { request.runtime.graphs.destroy_node(node); });
}
