#pragma once

#include <string>
#include <vector>

#include "app/staff/verify/declared.h"
#include "judge/course/lab.h"
#include "judge/score/cases.h"
#include "judge/score/result.h"

namespace overlab::verify {

/// One of a lab's own solutions, and what checking it must give.
struct Case {
  const Lab* lab = nullptr;
  std::string name;  ///< "starter", "solution", "right/ring", "wrong/one-stream"
  fs::path solution;
  bool right = false;
  std::vector<Declared> declared;
};

/// The reference, the other right answers, the starter and the wrong answers. Throws InputError
/// when the reference is absent or a failing solution declares nothing.
std::vector<Case> cases_of(const Lab& lab);

/// Each way in which the result is not what the case must get.
std::vector<std::string> problems_with(const Case& test, const Result& result);

/// Each figure that the rubric states for the reference solution, and that it does not reach.
std::vector<std::string> stale_figures(const Case& test, const Checked& checked);

/// The status, the score, and each error's and warning's code and place, one to a line: all that
/// must be the same on every back end.
std::string verdict_text(const Result& result);

}  // namespace overlab::verify
