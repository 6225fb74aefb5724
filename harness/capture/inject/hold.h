#pragma once

#include <optional>

#include "model/trace/trace.h"

namespace overlab::inject {

/// In a witness run, one call's work starts late. It is named by how many operations come before
/// it, those of the host's own threads aside.
struct Hold {
  static constexpr const char* variable = "OVERLAB_TRACE_HOLD";

  std::uint64_t operations_before = 0;
  Nanos delay = 0;

  static Hold of_call(const Trace& trace, Id call, Nanos delay);
  /// What the variable asks for, if anything.
  static std::optional<Hold> from_environment();
  std::string text() const;

  /// Whether the call that is being made, after those of this trace, is the one.
  bool is_due(const Trace& trace);

  /// How much of the trace `is_due` has seen.
  Id operations_seen = 0;
  std::uint64_t operations_counted = 0;
};

}  // namespace overlab::inject
