#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace overlab {

/// Figures of a whole trace, or of the round that a lab's report shows.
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
  std::map<std::string, double> reports;  ///< labs: the numbers that the solution gave
  std::optional<double> ideal_ms;         ///< always predicted
  std::optional<double> model_overlap;    ///< labs: the overlap that the order allows
  std::optional<double> run_ms;           ///< labs: from entering `run` to its return
  std::optional<double> submit_ms;        ///< labs: the host's time inside calls that do not wait
  /// Labs with several outputs: from entering `run` until the first of them is complete.
  std::optional<double> first_output_ms;
};

}  // namespace overlab
