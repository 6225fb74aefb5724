#pragma once

#include "judge/findings.h"
#include "judge/scope.h"

// The rules that hold for any program, in a lab or not. Each has a file of its own.
namespace overlab::analysis {

/// What a node with bytes is: an operation, or a stream-ordered allocation.
inline std::string describe(const Window& window, Id node) {
  const Operation* operation = window.operation_of(node);
  return operation != nullptr ? describe(window.trace, *operation) : "allocation";
}

/// Applies every rule that the policy allows. False when a failure left the scopes unjudged.
bool apply_rules(const Inquiry& inquiry, Findings& findings);
/// Whether the rules about order and cost were applied to this scope.
bool is_sound(const Scope& scope);

/// Needs between two accesses that no guaranteed edge meets.
void find_races(const Scope& scope, Findings& findings);
/// Adds to a race what the program printed when its first operation was held back.
void show_witness(const Inquiry& inquiry, Findings& findings);
/// Whether a kernel whose bytes are guessed has no order with some other operation. They may race
/// on bytes that the guess does not have.
bool has_unordered_guess(const Window& window);
/// Small uploads whose source the driver may read before the order that CUDA promises allows.
void find_early_reads(const Scope& scope, Findings& findings);
/// Memory that is released while work may still be using it.
void find_early_releases(const Scope& scope, Findings& findings);
/// Memory that is used after a stream-ordered free, or by a graph that outlived it.
void find_stale_buffers(const Inquiry& inquiry, Findings& findings);
const char* help_for_freed_memory(const Call& use);
/// Waits on events that have no record yet.
void find_empty_waits(const Scope& scope, Findings& findings);

/// Pages of managed memory that were moved on demand, while the work stood still.
void find_page_migrations(const Inquiry& inquiry, Findings& findings);

/// The fault of a kernel that the simulator ran.
void find_kernel_fault(const Inquiry& inquiry, Findings& findings);

/// A failed call, and the earlier one that destroyed its stream or event.
struct StaleUse {
  Id use = none;
  Id destruction = none;
};

/// The first use of a destroyed handle. A GPU tends to crash in it, so nothing later is judged.
StaleUse first_stale_use(const Trace& trace);

/// The signal that ended a traced program.
void find_fatal_signal(const Inquiry& inquiry, Findings& findings);
/// Calls that failed, or that a host function may not make.
void find_call_errors(const Inquiry& inquiry, Findings& findings);

inline bool has_stray_access(const Trace& trace) {
  return trace.fault || std::ranges::any_of(trace.operations, &Operation::faults);
}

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

/// Work that ran at once although its thread was capturing a graph.
void find_capture_escapes(const Scope& scope, Findings& findings);
void find_capture_escapes_in_setup(const Inquiry& inquiry, Findings& findings);
/// Where work escaped a capture, makes the advice on missing work and wrong output point there.
void trace_back_to_capture_escape(const Inquiry& inquiry, Findings& findings);

}  // namespace overlab::analysis
