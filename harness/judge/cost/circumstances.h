#pragma once

#include "judge/cost/candidates.h"
#include "judge/scope.h"

namespace overlab::analysis {

/// What speaks for or against a candidate line, whatever it costs.
struct Circumstances {
  bool routine = false;  ///< it belongs to start-up or clean-up
  bool warm_up = false;
  bool may_be_needed = false;  ///< for a use of the data that the trace cannot show
  bool hidden_wait = false;    ///< it stalls work, though the program asked for no wait
  bool frees_often = false;    ///< no program means to wait by freeing memory again and again
};

/// One for each candidate.
std::vector<Circumstances> circumstances_of(const Scope& scope, const CandidateLines& candidates);

}  // namespace overlab::analysis
