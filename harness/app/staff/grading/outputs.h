#pragma once

#include "app/staff/grading/journal.h"
#include "app/staff/grading/upload.h"

// What a batch leaves for the TA.
namespace overlab::grading {

struct Changes {
  std::vector<std::string> moves;  ///< of grades, since the last run
  GradebookNews gradebook;
};

/// Writes the files at the top of the results' folder, each whole or not at all.
Changes write_outputs(const fs::path& out, const Plan& plan, const ClassMarks& marks,
                      bool replace_grades);

/// Writes feedback.zip: the reports of each submission, named so that its system finds the owner.
void write_feedback(const fs::path& out, const Plan& plan, const ClassMarks& marks);

/// What `grade` prints when it has finished. It ends with what to do next.
std::string summary(const GradeRequest& request, const Plan& plan, const Journal& journal,
                    const ClassMarks& marks, const Changes& changes, double seconds);

}  // namespace overlab::grading
