#pragma once

#include "app/staff/grading/journal.h"
#include "app/staff/grading/outputs.h"

namespace overlab::grading {

/// What `grade` prints when it has finished. It ends with what to do next.
std::string summary(const GradeRequest& request, const Plan& plan, const Journal& journal,
                    const ClassMarks& marks, const Changes& changes, double seconds);

}  // namespace overlab::grading
