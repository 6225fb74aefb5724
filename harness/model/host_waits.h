#pragma once

#include "model/trace/trace.h"

// What a graded program's trace says of the host's waits that are no calls of CUDA's. They hold no
// time that was read from a clock, so they are the same on every machine.
namespace overlab::model {

/// A row of this name says that its thread has waited for another's call, as by a join. Its `size`
/// is how many rows earlier that call is.
inline constexpr std::string_view thread_wait_name = "wait for a thread";

/// The other thread's call that this row follows, or `none`.
inline Id followed_call(const Trace& trace, Id row) {
  const Call& call = trace.calls[row];
  const bool follows = call.kind == CallKind::other && call.size > 0 && call.size <= row &&
                       trace.name(call.name) == thread_wait_name;
  return follows ? row - static_cast<Id>(call.size) : none;
}

/// The length that a sleep asked for; 0 if it is not known, and for any other call.
inline Nanos time_slept(const Call& call) {
  return call.kind == CallKind::sleep ? static_cast<Nanos>(call.size) : 0;
}

}  // namespace overlab::model
