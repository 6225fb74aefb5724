#pragma once

#include <string>

#include "app/staff/grading/upload.h"

// The pages that a batch writes itself. They have no script, and need no network.
namespace overlab::grading {

/// For the TA: the spread of scores, who needs a look, and the commonest findings.
std::string class_page(const Plan& plan, const ClassMarks& marks, const GradebookNews& news);

/// For a student whose work has no run to show: says why.
std::string notice_page(const Person& person, const Lab& lab, const Row& row);
std::string notice_text(const Lab& lab, const Row& row);

}  // namespace overlab::grading
