#pragma once

#include <optional>
#include <span>

#include "judge/analysis.h"
#include "model/device.h"

namespace overlab::analysis {

/// A lab's pipeline, scheduled with nothing in its way.
struct Ideal {
  Nanos serial = 0;  ///< the sum of its steps
  Nanos span = 0;
  std::vector<IdealBar> bars;

  /// False on a device, or for a plan, that leaves nothing to gain.
  bool can_overlap() const { return serial - span > serial / 50; }
  /// (serial - actual) / (serial - ideal), within 0 and 1.
  double overlap(Nanos actual) const;
};

/// At nominal durations, on the model device.
Ideal nominal_ideal(const LabJob& job);

struct Measurement {
  Ideal ideal;  ///< at the busy times that were measured, on this device's engines
  Nanos span = 0;
  double overlap = 0;
};

/// Nothing when an operation has no times.
std::optional<Measurement> measure_overlap(const Trace& trace, const LabJob& job,
                                           std::span<const Id> operations);

/// The model's time for a plan whose steps the host submits in turn, one call each.
Nanos submitted_span(const std::vector<PlanStep>& plan);

/// The fewest and the most pieces on the curve that come within a tenth of its best time.
std::optional<std::pair<int, int>> good_pieces(const LabJob& job);

/// Predicted milliseconds against the number of pieces, for an upload, kernel, download pipeline.
std::vector<std::pair<int, double>> chunk_curve(const LabJob& job);

}  // namespace overlab::analysis
