#pragma once

#include "app/staff/grading/row.h"
#include "judge/score/result.h"

// What `score`, `add` and `deduct` rows do. The kept result never has them, so they follow a
// rescore. A Result is for the student's report, and a Row for the TA's tables.
namespace overlab::grading {

void set_score(Result& result, const Lab& lab, const Points& changed);
void set_score(Row& row, const Lab& lab, const Points& changed);

/// Keeps the score between zero and full marks, and leaves what is unjudged as it is. Returns a
/// note on each adjustment.
std::vector<std::string> adjust_score(Result& result, const std::vector<Adjustment>& adjustments);

}  // namespace overlab::grading
