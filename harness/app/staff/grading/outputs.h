#pragma once

#include "app/staff/grading/journal.h"
#include "app/staff/grading/row.h"

// What a batch leaves for the TA.
namespace overlab::grading {

/// What an upload does to grades that are in the gradebook already: a line for each student.
struct GradebookNews {
  std::vector<std::string> replaced;
  std::vector<std::string> kept;
};

/// Takes the last run's sheet away, so that it cannot be uploaded with newer reports.
void withdraw_upload(const fs::path& out);

/// Writes upload.csv, and the record of the grades in it. Needs a plan with a gradebook.
GradebookNews write_upload(const fs::path& out, const Plan& plan, const ClassMarks& marks,
                           bool replace_grades);

/// A page with no script: the spread of scores, who needs a look, and the commonest findings.
std::string class_page(const Plan& plan, const ClassMarks& marks, const GradebookNews& news);

/// For a student whose work has no run to show: says why.
std::string notice_page(const Person& person, const Lab& lab, const Row& row);
std::string notice_text(const Lab& lab, const Row& row);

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
