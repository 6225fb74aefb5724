#pragma once

#include "sim/runtime/runtime.h"

// What may change in an executable graph.
namespace overlab::sim {

/// Gives the executable graph's own graph, or one inside it, what the nodes of `newer` do. It
/// changes nothing unless the result is a success.
cudaGraphExecUpdateResultInfo update_graph(Runtime& runtime, const Executable& executable,
                                           cudaGraph_t graph, cudaGraph_t newer);

/// Changes what the executable graph made of this node of its source, or refuses.
void update_node(Runtime& runtime, cudaGraphExec_t executable, cudaGraphNode_t node,
                 NodeContent content);

}  // namespace overlab::sim
