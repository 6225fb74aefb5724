#pragma once

#include "app/staff/grading/row.h"

// grades.csv: a line for each student and lab.
namespace overlab::grading {

std::string grades_csv(const Plan& plan, const ClassMarks& marks);

struct GradeLine {
  std::string student;
  std::string name;
  std::string lab;
  std::string status;
  std::string score;
  std::string max_score;
};

/// The file that is in the folder now. It has no lines before the first run, or if it is no longer
/// ours.
std::vector<GradeLine> read_grades(const fs::path& out);

/// A sentence for each grade that differs from the one in that file.
std::vector<std::string> moves_since_last(const fs::path& out, const Plan& plan,
                                          const ClassMarks& marks);

}  // namespace overlab::grading
