#pragma once

#include "app/staff/grading/row.h"

// upload.csv, and the record of the grades that have been put in it.
namespace overlab::grading {

/// What an upload does to grades that are in the gradebook already: a line for each student.
struct GradebookNews {
  std::vector<std::string> replaced;
  std::vector<std::string> kept;
};

/// Takes the last run's sheet away, so that it cannot be uploaded with newer reports.
void withdraw_upload(const fs::path& out);

/// Needs a plan with a gradebook.
GradebookNews write_upload(const fs::path& out, const Plan& plan, const ClassMarks& marks,
                           bool replace_grades);

}  // namespace overlab::grading
