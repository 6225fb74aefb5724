#pragma once

#include "app/staff/grading/upload.h"

namespace overlab::grading {

struct Changes {
  std::vector<std::string> moves;  ///< of grades, since the last run
  GradebookNews gradebook;
};

/// Writes the files at the top of the results' folder, each whole or not at all.
Changes write_outputs(const fs::path& out, const Plan& plan, const ClassMarks& marks,
                      bool replace_grades);

}  // namespace overlab::grading
