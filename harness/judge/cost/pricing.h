#pragma once

#include "judge/cost/replay.h"

namespace overlab::analysis {

struct PricedLine {
  Line line;
  Finding finding;
  Id candidate = none;  ///< `none` for the reuse of buffers
  Nanos cost = 0;
  std::optional<Severity> severity;  ///< nothing when it is not worth reporting
};

/// Prices each line of a full-size scope that holds work back, and reports the dear ones.
void find_slow_lines(const Scope& scope, Findings& findings);

/// For a line that chains work on the device, at this share of the time that is possible.
std::optional<Severity> severity_of_chain(double share, const Pricing& pricing);

/// What a replayed cost is multiplied by to be shown. A cost stands beside the scope's measured
/// span, so it is the same share of that as of the model's. No verdict depends on it.
double shown_scale(const Replay& replay);

/// The overlap that a scope's order allows on the model device.
double model_overlap(const Scope& scope);

/// A scope with no host wait or barrier in it. Empty when it is too long to replay.
std::vector<IdealBar> ideal_schedule(const Scope& scope);

}  // namespace overlab::analysis
