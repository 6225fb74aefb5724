#pragma once

#include <set>
#include <vector>

#include "run/cases/attempt.h"

namespace overlab::cases {

/// An attempt that may be the one behind a program's output. It stands for its repeats too.
struct Contender {
  Attempt attempt;
  std::set<Id> deliveries;  ///< the operations that bring its results down, and its repeats'
  double overlap = 0;
  bool is_several_passes = false;  ///< as a baseline and a pipeline are, taken together
};

/// The attempts of a fair size, the one with the most overlap first. Without a size to go by, the
/// largest that is one delivery is taken for the job's.
std::vector<Contender> contenders_of(const Trace& trace, const Flows& flows, std::uint64_t job_size,
                                     int pieces);

}  // namespace overlab::cases
