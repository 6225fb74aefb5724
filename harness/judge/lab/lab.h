#pragma once

#include "judge/analysis.h"
#include "judge/cost/pricing.h"
#include "judge/findings.h"
#include "judge/scope.h"

// The rules that need a lab: its buffers, its ideal pipeline and its rounds. Each has a file.
namespace overlab::analysis {

/// A failed call that is the machine's doing leaves the solution unjudged.
void find_machine_fault(const Inquiry& inquiry, Findings& findings);
/// A lab's kernel knows its bytes, so a stray access is found whether or not the GPU noticed.
void find_stray_access(const Inquiry& inquiry, Findings& findings);
/// What kept the solution from being built, or from running through.
void find_failures(const Inquiry& inquiry, Findings& findings);

/// Work that the host did not know to be finished when `run` returned.
void find_unfinished_work(const Scope& round, Findings& findings);
/// Parts of the lab's plan that did not feed the output.
void find_skipped_work(const Scope& round, Findings& findings);
bool skips_work(const Scope& round);
/// Allocating only takes the host's time, and how long depends on the machine.
void find_allocations_amid_work(const Scope& round, Findings& findings);
/// Leaves the round unjudged if its timestamps contradict a guaranteed edge.
void check_order_against_times(const Scope& round, Findings& findings);

/// Says why a round is further from its plan than any one of its priced lines explains: it reuses
/// buffers, is cut badly, or has several cheap lines that add up.
void explain_shortfall(const Replay& replay, std::vector<PricedLine>& lines, Findings& findings);

/// A wrong output: as a finding of its own, or as the witness of a race that explains it.
void find_wrong_results(const Inquiry& inquiry, Findings& findings);
/// Where a host function is given the wrong data or is queued too early, makes the findings that
/// follow from that say so.
void trace_back_to_host_function(const Inquiry& inquiry, Findings& findings);
/// Waits that gave up in the probe with a slow device.
void find_abandoned_waits(const Inquiry& inquiry, Findings& findings);
/// Memory that is freed before it is unregistered.
void find_registered_frees(const Inquiry& inquiry, Findings& findings);
void find_leaks(const Inquiry& inquiry, Findings& findings);

/// Whether the timed rounds bear the model out. While that is open, the solution is unjudged.
Confirmation confirm_overlap(const Inquiry& inquiry, Findings& findings);

/// A `no-overlap` error at the place where the host spent most time while the device waited.
Finding describe_pause(const Scope& round, const Measurement& best, const Findings& findings);

/// The figures that only a round has, and its plan as the ideal schedule.
void add_round_metrics(const Scope& round, Analysis& result);

}  // namespace overlab::analysis
