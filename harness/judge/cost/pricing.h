#pragma once

#include "judge/cost/circumstances.h"
#include "judge/cost/replay.h"

namespace overlab::analysis {

struct PricedLine {
  Line line;
  Finding finding;
  Id candidate = none;  ///< `none` for the reuse of buffers
  Nanos cost = 0;
  std::optional<Severity> severity;  ///< nothing when it is not worth reporting
  bool explains = false;  ///< cheap as it is, it would keep the work from overlapping by itself
};

/// Prices each line of a full-size scope that holds work back, and reports the dear ones.
void find_slow_lines(const Scope& scope, Findings& findings);

/// The finding for a candidate, as a note; the caller knows how much it matters.
Finding describe(const Scope& scope, const CandidateLine& candidate,
                 const Circumstances& circumstances, const Findings& findings);

/// What the reuse of buffers costs, if anything, when the scope takes `flows` with a buffer for
/// each use and `needs` without. Its severity is left open.
std::optional<PricedLine> price_reuse(const Replay& replay, Nanos flows, Nanos needs,
                                      const Findings& findings);

/// Says why a program's phase has little overlap, where no line is to blame.
void explain_missing_overlap(const Replay& replay, Findings& findings);

/// For a line that chains work on the device, at this share of the time that is possible.
std::optional<Severity> severity_of_chain(double share, const Pricing& pricing);

/// What a replayed cost is multiplied by to be shown. A cost stands beside the scope's measured
/// span, so it is the same share of that as of the model's. No verdict depends on it.
double shown_scale(const Replay& replay);

/// The overlap that a scope's order allows on the model device.
double model_overlap(const Scope& scope);

/// A scope with no host wait or barrier, nor any order that is known to be needless. Empty when it
/// is too long to replay.
std::vector<IdealBar> ideal_schedule(const Scope& scope);

}  // namespace overlab::analysis
