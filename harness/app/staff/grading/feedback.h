#pragma once

#include "app/staff/grading/row.h"

namespace overlab::grading {

/// Writes feedback.zip: the reports of each submission, named so that its system finds the owner.
void write_feedback(const fs::path& out, const Plan& plan, const ClassMarks& marks);

}  // namespace overlab::grading
