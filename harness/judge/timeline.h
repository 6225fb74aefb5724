#pragma once

#include <span>

#include "judge/analysis.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// The time during which at least one of these ran.
Nanos busy_time(std::vector<std::pair<Nanos, Nanos>> intervals);

/// The counts and times that any set of operations has. `overlap` is the share of the time that
/// could be hidden behind the busiest engine and was.
Metrics measure(const Trace& trace, std::span<const Id> operations);

/// By node: when the last device work that leads to it ended, on the trace's own clock.
std::vector<Nanos> work_ends(const Window& window);

/// A scope's host waits and event links; the caller adds the operations and the ideal.
Timeline outline(const Scope& scope);

}  // namespace overlab::analysis
