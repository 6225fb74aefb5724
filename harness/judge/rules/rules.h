#pragma once

#include "judge/findings.h"
#include "judge/order/window.h"

// The rules that hold for any program, in a lab or not. Each has a file of its own.
namespace overlab::analysis {

/// What a node with bytes is: an operation, or a stream-ordered allocation.
inline std::string describe(const Window& window, Id node) {
  const Operation* operation = window.operation_of(node);
  return operation != nullptr ? describe(window.trace, *operation) : "allocation";
}

/// Needs between two accesses that no guaranteed edge meets.
void find_races(const Window& window, Findings& findings);

/// Small uploads whose source the driver may read before the order that CUDA promises allows.
void find_early_reads(const Window& window, Findings& findings);

/// Memory that is released while work may still be using it.
void find_early_releases(const Window& window, Findings& findings);

/// Waits on events that have no record yet. `first_record` gives each event's, by call.
void find_empty_waits(const Window& window, const std::map<Id, Id>& first_record,
                      Findings& findings);
std::map<Id, Id> first_records(const Trace& trace);

/// A failed call, and the earlier one that destroyed its stream or event.
struct StaleUse {
  Id use = none;
  Id destruction = none;
};

/// The first use of a destroyed handle. A GPU tends to crash in it, so nothing later is judged.
StaleUse first_stale_use(const Trace& trace);

/// Calls in [first, end) that failed, or that a host function may not make. With
/// `launches_may_fail`, a launch that was refused is let pass.
void find_call_errors(const Trace& trace, Id first, Id end, bool launches_may_fail, StaleUse stale,
                      Findings& findings);

/// Calls in [first, end) that asked for an elapsed time too early, and never asked again until it
/// was there.
std::vector<Id> unanswered_time_reads(const Trace& trace, Id first, Id end);

/// The fix for an error that comes from the machine and not from the program; else empty.
std::string_view machine_fix(std::string_view error);

/// Why a traced program's verdict would mean nothing, if it would.
struct Unjudged {
  std::string reason;
  bool cuda_ran = true;  ///< else the program's failed calls and its crash are not its own doing
};
Unjudged find_unjudged(const Trace& trace);

/// After one of these the context is lost, and every call returns the same error.
bool is_sticky(std::string_view error);

/// Work in calls [first, end) that ran at once although its thread was capturing a graph.
void find_capture_escapes(const Trace& trace, Id first, Id end, Findings& findings);
/// Where work escaped a capture, makes the advice on missing work and wrong output point there.
void trace_back_to_capture_escape(const Trace& trace, Findings& findings);

}  // namespace overlab::analysis
