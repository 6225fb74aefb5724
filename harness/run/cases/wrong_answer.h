#pragma once

#include "run/cases/attempt.h"
#include "run/cases/checker.h"

namespace overlab::cases {

/// The checker's message, at the line that the flow of the attempt's bytes points to.
WrongAnswer explain_wrong(const Trace& trace, const Flows& flows, const Attempt& attempt,
                          const Opinion& opinion);

/// For a run in which no kernel's results reached the host.
WrongAnswer explain_nothing_delivered(const Trace& trace);

/// Of an attempt that has a `leftover`.
Opinion leaning_on_leftovers();

/// For an output that depends on nothing that came down.
WrongAnswer explain_independent_output(const Trace& trace, const Attempt& attempt);

}  // namespace overlab::cases
