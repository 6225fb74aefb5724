#pragma once

#include <functional>

#include "model/trace/trace.h"

// The order graph as the labs draw it: operations, records, waits for events and the host's waits,
// without the nodes that only the analysis needs.
namespace overlab::report {

/// A node: an operation, or else a call.
struct Step {
  Id call = none;
  Id operation = none;
};

/// Why one step follows another. web/graph.js lists them too. An edge that has two reasons takes
/// the later.
enum class Tie : std::uint8_t {
  sequence,  ///< of one stream, one graph or one thread
  event,
  barrier,      ///< the null stream's
  host,         ///< the host waits for one, and submits the other afterwards
  in_practice,  ///< CUDA does not promise it
};

/// Whether the call itself takes a place in its stream, as a record does.
bool is_step_of_stream(const Trace& trace, const Call& call);

/// Visits the edges between the steps of calls [first_call, end_call).
void each_dependency(const Trace& trace, Id first_call, Id end_call,
                     const std::function<void(Step from, Step to, Tie tie)>& visit);

}  // namespace overlab::report
