#pragma once

#include <string>
#include <vector>

#include "score/result.h"

// The results.json of hosted autograders. Both documents end in a newline.
namespace overlab::hosted {

/// One lab of a submission.
struct Part {
  Result result;
  std::string report;  ///< plain text, as the terminal would show it
  double scale = 1;    ///< the site's points for each of the rubric's
};

/// If a part is unjudged there is no score at all, so that Gradescope records no zero.
std::string gradescope_results(const std::vector<Part>& parts);

/// If a part is unjudged it is not gradable, which costs the student no attempt.
std::string prairielearn_results(const std::vector<Part>& parts);

}  // namespace overlab::hosted
