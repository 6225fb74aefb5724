#pragma once

#include "judge/analysis.h"
#include "judge/findings.h"
#include "judge/order/window.h"

namespace overlab::analysis {

/// Finds what slows a program that is not a lab, and what each line costs at the trace's own
/// durations. Returns the schedule with no host wait and no barrier, if the trace is short.
std::vector<IdealBar> find_program_costs(const Window& whole, Findings& findings);

}  // namespace overlab::analysis
