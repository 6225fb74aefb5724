#pragma once

#include <optional>

#include "report/subject.h"

namespace overlab::report {

/// Phases that run the same kernels with different sizes, segment sizes or numbers of streams.
struct Sweep {
  struct Point {
    std::uint64_t value = 0;
    double span_ms = 0;
    std::size_t phase = 0;  ///< the fastest of those that are alike
  };
  struct Series {
    std::string name;  ///< what its points have in common; empty when there is only one series
    std::vector<Point> points;  ///< by value
  };

  /// "4", "1 MiB".
  std::string label(std::uint64_t value) const;

  std::string varied;  ///< "streams", "segment size"
  bool in_bytes = false;
  std::vector<Series> series;
  std::string title;    ///< says whether the times are measured or predicted
  std::string caption;  ///< the fastest setting, and what is left out
};

/// Nothing unless one quantity takes three values or more.
std::optional<Sweep> find_sweep(const Subject& subject);

}  // namespace overlab::report
