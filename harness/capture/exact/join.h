#pragma once

#include <string>

#include "model/trace/trace.h"

// The Sanitizer API and CUPTI cannot share a process, so a program on a GPU runs twice: an exact
// run gives order and bytes, and a timed run gives times. Both traces have their sites resolved.
namespace overlab::exact {

/// Why the exact run cannot stand for the timed one: it went wrong in a way that the other did not,
/// or the reverse. Empty if it can.
std::string why_runs_differ(const Trace& exact, const Trace& timed);

/// Gives the exact run's calls and operations the times of their like in the timed run, and takes
/// what else only that has. A limit says where the two made different calls.
void add_times(Trace& exact, const Trace& timed);

}  // namespace overlab::exact
