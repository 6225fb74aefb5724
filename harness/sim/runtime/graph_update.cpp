#include <algorithm>

#include "capture/record/pairing.h"
#include "sim/runtime/nodes.h"

namespace overlab::sim {
namespace {

using Result = cudaGraphExecUpdateResultInfo;

/// Nodes of a newer graph, each with the one whose place it takes.
using Pairs = std::vector<std::pair<cudaGraphNode_t, cudaGraphNode_t>>;

/// Who owns the memory: a device's context, a pool or a graph. The host's counts as the current
/// device's.
std::pair<Block::Origin, int> owner_of(const MemoryMap& memory, const Access& access) {
  const Block* block = memory.find(access.address);
  if (block == nullptr || block->memory != Memory::device || !block->is_allocated()) {
    return {Block::Origin::allocated, this_thread().device};
  }
  return {block->origin, block->device};
}

bool same_rows(const Access& one, const Access& other) {
  if (one.rows != other.rows) return false;
  return one.rows == 1 || (one.size == other.size && one.pitch == other.pitch);
}

/// A memset of several rows keeps its shape. A copy keeps its direction and its owners, and one
/// of several rows cannot change at all.
bool may_replace(const MemoryMap& memory, const NodeContent& old, const NodeContent& newer) {
  if (old.type != cudaGraphNodeTypeMemcpy && old.type != cudaGraphNodeTypeMemset) return true;
  const std::vector<Access>& before = old.work->operation.accesses;
  const std::vector<Access>& after = newer.work->operation.accesses;
  if (!std::ranges::equal(before, after, same_rows)) return false;
  if (old.type == cudaGraphNodeTypeMemset) return true;
  const auto kind = [](const NodeContent& copy) {
    return std::get<Copy>(copy.work->effect).given.kind;
  };
  return kind(old) == kind(newer) &&
         std::ranges::equal(before, after, [&](const Access& one, const Access& other) {
           if (one.address == other.address) return true;
           return one.rows == 1 && owner_of(memory, one) == owner_of(memory, other);
         });
}

record::Shape shape_of(Graphs& graphs, const std::vector<cudaGraphNode_t>& nodes) {
  std::unordered_map<cudaGraphNode_t, Id> numbers;
  for (cudaGraphNode_t node : nodes) numbers.emplace(node, numbers.size());
  record::Shape shape;
  for (cudaGraphNode_t node : nodes) {
    std::vector<Id>& after = shape.emplace_back();
    for (const Edge& edge : graphs.at(node).after) after.push_back(numbers.at(edge.from));
  }
  return shape;
}

Result pair_nodes(Graphs& graphs, cudaGraph_t graph, cudaGraph_t newer, Pairs& pairs) {
  const std::vector<cudaGraphNode_t>& places = graphs.at(graph).nodes;
  const std::vector<cudaGraphNode_t>& nodes = graphs.at(newer).nodes;
  const record::Pairing pairing =
      record::pair_nodes(shape_of(graphs, places), shape_of(graphs, nodes));
  if (!pairing.same_shape) {
    const auto node_at = [&](Id id) { return id == none ? nullptr : nodes[id]; };
    return {cudaGraphExecUpdateErrorTopologyChanged, node_at(pairing.differs_at),
            node_at(pairing.differs_from)};
  }
  for (const auto& [node, place] : pairing.pairs) pairs.emplace_back(nodes[node], places[place]);
  return {};
}

cudaGraphExecUpdateResult compare(const MemoryMap& memory, const Executable& executable,
                                  const Node& old, const Node& newer) {
  if (old.content.type != newer.content.type) return cudaGraphExecUpdateErrorNodeTypeChanged;
  if (!may_replace(memory, old.content, newer.content)) {
    return cudaGraphExecUpdateErrorParametersChanged;
  }
  const bool priorities_count = (executable.flags & cudaGraphInstantiateFlagUseNodePriority) != 0;
  if (old.attributes.cooperative() != newer.attributes.cooperative() ||
      (priorities_count && old.attributes.priority() != newer.attributes.priority())) {
    return cudaGraphExecUpdateErrorAttributesChanged;
  }
  return cudaGraphExecUpdateSuccess;
}

/// Adds the pairs that hold no child graph to `changes`, and those inside the others.
Result match(Runtime& runtime, const Executable& executable, cudaGraph_t graph, cudaGraph_t newer,
             Pairs& changes) {
  Graphs& graphs = runtime.graphs;
  Pairs pairs;
  Result result = pair_nodes(graphs, graph, newer, pairs);
  for (const auto& [node, old] : pairs) {
    if (result.result != cudaGraphExecUpdateSuccess) break;
    if (const auto difference =
            compare(runtime.memory, executable, graphs.at(old), graphs.at(node))) {
      result = {difference, node};
    } else if (const cudaGraph_t child = graphs.at(node).content.child) {
      result = match(runtime, executable, graphs.at(old).content.child, child, changes);
    } else {
      changes.emplace_back(node, old);
    }
  }
  return result;
}

}  // namespace

Result update_graph(Runtime& runtime, const Executable& executable, cudaGraph_t graph,
                    cudaGraph_t newer) {
  Graphs& graphs = runtime.graphs;
  Pairs changes;
  const Result result = match(runtime, executable, graph, newer, changes);
  if (result.result != cudaGraphExecUpdateSuccess) return result;
  for (const auto& [node, old] : changes) graphs.at(old).content = graphs.at(node).content;
  return result;
}

void update_node(Runtime& runtime, cudaGraphExec_t executable, cudaGraphNode_t node,
                 NodeContent content) {
  Graphs& graphs = runtime.graphs;
  NodeContent& old = graphs.counterpart(executable, node).content;
  require(old.type == content.type && may_replace(runtime.memory, old, content));
  if (old.child == nullptr) {
    old = std::move(content);
    return;
  }
  const Result result = update_graph(runtime, graphs.at(executable), old.child, content.child);
  require(result.result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
}

}  // namespace overlab::sim
