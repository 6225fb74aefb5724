#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/trace/ids.h"

namespace overlab {

/// Figures of a program's phase, or of the round that a lab's report shows.
struct Metrics {
  bool measured = false;  ///< false: every time here is predicted
  double span_ms = 0;
  double overlap = 0;
  std::uint64_t kernels = 0;
  std::uint64_t copies = 0;
  std::uint64_t pageable_copies = 0;
  double kernel_ms = 0;
  double copy_ms = 0;
  double overlapped_ms = 0;
  std::uint64_t migrated_bytes = 0;  ///< of managed memory, whose migrations are not copies
  double migration_ms = 0;
  std::map<std::string, double> reports;  ///< labs: the numbers that the solution gave
  std::optional<double> ideal_ms;         ///< always predicted
  std::optional<double> model_overlap;    ///< labs: the overlap that the order allows
  std::optional<double> run_ms;           ///< labs: from entering `run` to its return
  std::optional<double> submit_ms;        ///< labs: the host's time inside calls that do not wait
  /// Labs with several outputs: from entering `run` until the first of them is complete.
  std::optional<double> first_output_ms;
};

enum class PhaseRole : std::uint8_t { work, baseline, warm_up };

/// One go at a job: a warm-up, a serial baseline, one size of a sweep. Only `work` is priced.
struct ProgramPhase {
  std::string name;
  PhaseRole role = PhaseRole::work;
  Id first_call = 0;
  Id end_call = 0;
  Metrics metrics;
  std::size_t streams = 0;
  /// It takes one piece of its data after another, and the device falls idle in between.
  bool stops_between_pieces = false;
};

/// The last of some phases to have begun by this call, or the first.
inline const ProgramPhase& phase_of(const std::vector<ProgramPhase>& phases, Id call) {
  return std::ranges::upper_bound(phases.begin() + 1, phases.end(), call, {},
                                  &ProgramPhase::first_call)[-1];
}

}  // namespace overlab
