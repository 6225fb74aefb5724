#pragma once

#include <deque>

#include "judge/phases/stretch.h"

namespace overlab::analysis {

/// The work between two cuts.
struct Go : Stretch {
  bool is_warm_up = false;
  bool stops_between_pieces = false;  ///< as ProgramPhase's

  /// The size of its data. Bytes that are moved again count once, unless they are new pieces.
  std::uint64_t bytes() const {
    const std::uint64_t distinct = sources.size() + results.size();
    return stops_between_pieces || distinct == 0 ? uploaded + downloaded : distinct;
  }
};

/// Cuts a program where its job starts again. A false cut would excuse the wait that makes it, so
/// where the trace leaves a doubt there is none.
std::deque<Go> cut_into_goes(const Window& whole, const Timers& timers);

}  // namespace overlab::analysis
