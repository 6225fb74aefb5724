#pragma once

#include <span>

#include "judge/metrics.h"
#include "judge/order/window.h"

namespace overlab::analysis {

/// A program's phases.
struct Phases {
  std::vector<ProgramPhase> list;  ///< in the order of their calls, and never empty
  /// The work to price, the one that matters most first. Of several goes with the same code, one
  /// stands for all.
  std::vector<std::size_t> priced;
};

Phases find_phases(const Window& whole);

}  // namespace overlab::analysis
