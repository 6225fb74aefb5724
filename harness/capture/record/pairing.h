#pragma once

#include <utility>
#include <vector>

#include "model/trace/ids.h"

namespace overlab::record {

/// For each of a graph's nodes in the order of their making, the nodes that it follows in the order
/// of its edges.
using Shape = std::vector<std::vector<Id>>;

/// How the nodes of a newer graph take the places of an executable graph's.
struct Pairing {
  bool same_shape = false;
  std::vector<std::pair<Id, Id>> pairs;  ///< a newer node, then the old one
  Id differs_at = none;                  ///< in the newer graph, where a node is to blame
  Id differs_from = none;                ///< and the start of an edge into that node, likewise
};

/// Pairs as cudaGraphExecUpdate does: the nodes that nothing follows, from the last made to the
/// first, and then the nodes that each pair follows.
Pairing pair_nodes(const Shape& old, const Shape& newer);

}  // namespace overlab::record
