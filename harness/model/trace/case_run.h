#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/trace/ids.h"

namespace overlab {

/// Why a whole program's answer was not accepted.
struct WrongAnswer {
  std::string message;
  std::string detail;
  std::string help;
  Id site = none;
};

/// One pass from the inputs to the answer.
struct Pass {
  std::vector<Id> operations;  ///< all that feed the answer, in order
};

/// What a check adds to a whole program's trace, so that it can be scored again without running
/// anything.
struct CaseRun {
  std::string lab;
  std::string solution;  ///< the file or the folder, as its author would name it
  std::uint64_t seed = 0;
  std::string id;  ///< the case's, in the rubric
  /// Those that gave the right answer. A baseline and each step of a sweep is one.
  std::vector<Pass> passes;
  std::optional<WrongAnswer> wrong;
  /// False in a handout that lacks the checker or the instructor's solution. Then every pass is
  /// listed.
  bool answer_checked = true;
};

}  // namespace overlab
