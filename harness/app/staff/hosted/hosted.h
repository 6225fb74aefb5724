#pragma once

#include <string>
#include <vector>

#include "judge/score/result.h"
#include "report/subject.h"

// The results.json of hosted autograders. Both documents end in a newline. A student can hand in
// again, so neither shows the reasoning of a question that has points while that could help.
namespace overlab::hosted {

/// One lab of a submission.
struct Part {
  Result result;
  std::string report;  ///< plain text, which the student sees at once
  double scale = 1;    ///< the site's points for each of the rubric's
};

/// The subject must have a result. The report is the terminal's, less the withheld reasoning.
Part part_of(const report::Subject& subject);

/// For when nothing could be run at all.
Part unjudged_part(const std::string& reason);

/// The reasoning appears when the grades are published. If a part is unjudged there is no total,
/// and the only tests say that this is not a grade.
std::string gradescope_results(const std::vector<Part>& parts);

/// The reasoning is left out. If a part is unjudged it is not gradable, which costs no attempt.
std::string prairielearn_results(const std::vector<Part>& parts);

/// `site` is "gradescope" or "prairielearn".
std::string results_for(const std::string& site, const std::vector<Part>& parts);

}  // namespace overlab::hosted
