#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "judge/course/rubric.h"
#include "judge/finding.h"

namespace overlab::workspace {

/// What `overlab explain` says of a finding. The examples are statements, at most 76 columns wide.
struct Explanation {
  std::string_view summary;
  std::string_view why;
  std::string_view wrong;
  std::string_view right;
};

Explanation explain(Code code);

/// One way to get a finding, and what to do in its place.
struct Mistake {
  std::string what;
  std::string help;  ///< may be empty

  bool operator==(const Mistake&) const = default;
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
