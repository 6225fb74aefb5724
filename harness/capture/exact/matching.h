#pragma once

#include <vector>

#include "model/trace/trace.h"

namespace overlab::exact {

/// Whether two runs of one program should agree on this call. They need not on how often they poll,
/// nor on what the host was seen to touch.
bool must_match(const Call& call);

/// For each call of `one`, the call of `other` that does the same in the same turn: from the same
/// line, on the same thread and stream, with the same operations. `none` where there is none.
std::vector<Id> match_calls(const Trace& one, const Trace& other);

}  // namespace overlab::exact
