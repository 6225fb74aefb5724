#pragma once

#include <string>
#include <vector>

#include "judge/course/rubric.h"

// What `overlab explain` says of the technique that a lab teaches.
namespace overlab::workspace {

/// One way to get a finding, and what to do in its place.
struct Mistake {
  std::string what;
  std::string help;  ///< may be empty
};

/// A criterion, and the mistakes that its bounds report.
struct Requirement {
  std::string title;
  std::vector<Mistake> mistakes;
};

/// The criteria that have bounds with this code, in the rubric's own words.
std::vector<Requirement> requirements_of(const Rubric& rubric, Code code);

/// The causes of `wrong-technique` that need no bound, and so hold in any lab.
std::vector<Mistake> technique_mistakes_of_any_lab();

}  // namespace overlab::workspace
