#pragma once

#include "capture/record/graph.h"

namespace overlab::exact {

/// The Sanitizer API names a node that it launches by its handle in the graph that was
/// instantiated. This gives each kernel node of our copy that handle as its tag. Nodes that cannot
/// be paired for sure get none.
void tag_kernel_nodes(record::Handle graph, record::Graph& copy);

}  // namespace overlab::exact
