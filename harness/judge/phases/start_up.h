#pragma once

#include <span>

#include "judge/phases/timers.h"

namespace overlab::analysis {

/// How many of a phase's operations only get it ready: a little work that the program leaves out
/// of its own timing, or after which the device stays idle for long. With them, the phase's span
/// would be mostly that pause.
std::size_t length_of_start_up(const Trace& trace, const Timers& timers,
                               std::span<const Id> operations);

}  // namespace overlab::analysis
