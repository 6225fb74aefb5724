#pragma once

#include <vector>

#include "judge/order/precedence.h"

namespace overlab::analysis {

/// Two nodes whose bytes meet, one of them writing: `second` has to follow `first`.
struct Need {
  Id first = none;
  Id second = none;
  bool flow = false;     ///< `second` reads what `first` wrote; otherwise it only reuses the bytes
  bool certain = false;  ///< both sides' bytes are known rather than guessed
  bool met = false;      ///< guaranteed edges give that order
};

/// Every need, in the order of `second`. A release is its call's issue node, or its marker when
/// it is stream-ordered, and counts as a write. A need that follows from others may be left out.
std::vector<Need> find_needs(const Trace& trace, const model::OrderGraph& graph,
                             const Precedence& precedence);

}  // namespace overlab::analysis
