#pragma once

#include "judge/analysis.h"
#include "judge/cases/pass.h"
#include "judge/findings.h"

// The rules for one run of a whole program that is checked against a lab.
namespace overlab::analysis {

/// What the checker said against the answer, unless the program did not get as far.
void find_wrong_answer(const Trace& trace, Findings& findings);

/// An answer that the host never waits for.
void find_unawaited_answer(const Scope& whole, const PlannedPass& pass, Findings& findings);

/// Prices the pass's lines. They are errors only where they leave too little overlap.
void judge_speed(const PlannedPass& pass, Findings& findings);

/// How much it matters that a GPU overlapped the pass less than its order allows; nothing if it did
/// not.
std::optional<Severity> measured_shortfall(const PlannedPass& pass);

/// Gives the analysis the pass's figures and its ideal.
void show_pass(const PlannedPass& pass, Analysis& result);

/// Managed memory that a pass leaves to move on demand. Returns whether there is any. It rests on
/// the simulator's run and not on migrations, so it is the same on every machine.
bool find_faults(const Scope& pass, Severity severity, Findings& findings);

}  // namespace overlab::analysis
