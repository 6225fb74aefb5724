#pragma once

#include "judge/analysis.h"
#include "judge/findings.h"
#include "judge/lab/round.h"

// The rules that need a lab: its buffers, its ideal pipeline and its rounds. Each has a file.
namespace overlab::analysis {

Analysis analyze_lab(const Trace& trace, const Thresholds& thresholds,
                     const std::vector<std::string>& facts);

/// Turns what stopped the solution into findings. Returns why it cannot be judged, if so.
std::string find_failures(const Trace& trace, Findings& findings);

/// Work that the host did not know to be finished when `run` returned.
void find_unfinished_work(const Round& round, Findings& findings);

/// Waits that gave up in the probe with a slow device.
void find_abandoned_waits(const Trace& trace, Findings& findings);

/// Where a host function is given the wrong data or is queued too early, makes the findings that
/// follow from that say so.
void trace_back_to_host_function(const Round& round, Findings& findings);

/// Parts of the lab's plan that did not feed the output. Returns whether there were any.
bool find_skipped_work(const Round& round, Findings& findings);

/// A wrong output: as a finding of its own, or as the witness of a race that explains it.
void find_wrong_results(const Trace& trace, Findings& findings);

/// Prices each line of a full-size round, and may explain the rest of its distance from the ideal.
/// Returns the overlap that its order allows on the model device.
double find_waste(const Round& round, const Thresholds& thresholds, bool explain_rest,
                  Findings& findings);

/// Whether the timed rounds bear the model out. `unjudged` gets the reason when that is open.
Confirmation confirm_overlap(const Trace& trace, const std::vector<const Round*>& timed,
                             const Thresholds& thresholds, Findings& findings,
                             std::string& unjudged);

/// Says how the timestamps contradict a guaranteed edge, or nothing when they do not.
std::string check_order_against_times(const Window& window, const Findings& findings);

void find_leaks(const Trace& trace, Findings& findings);
/// Memory that is freed before it is unregistered.
void find_registered_frees(const Trace& trace, Findings& findings);

/// `round` is the second round at full size.
Fact evaluate_fact(const Round& round, double model_overlap, std::string_view fact);

}  // namespace overlab::analysis
