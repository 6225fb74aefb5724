#pragma once

#include "model/trace/trace.h"
#include "run/cases/settings.h"
#include "run/submitted/submitted.h"

namespace overlab::cases {

/// Runs a built program in each of its lab's cases, and judges its answers. The trace is the first
/// case's, with the others inside. What keeps a case from being judged is its `problem`. Throws
/// InputError if the lab is faulty, and MachineError.
Trace run_cases(const Lab& lab, const submitted::Program& program, const Settings& settings);

/// Does what the lab needs once, which can be done while a solution is being built.
void prepare(const Lab& lab, const Settings& settings);

}  // namespace overlab::cases
