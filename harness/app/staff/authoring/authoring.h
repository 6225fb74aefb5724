#pragma once

#include <optional>

#include "app/staff/authoring/package.h"
#include "judge/course/assignment.h"
#include "judge/course/course.h"

namespace overlab::authoring {

struct HandoutOptions {
  const Package* package = nullptr;  ///< with none, the handout carries overlab's source
  std::string url;                   ///< where the notebook is to clone the handout from
};

/// Writes the repository that students clone: these labs, and an overlab whose stock course they
/// are. `dir` must be new, or hold nothing but .git. Returns how many labs it has.
std::size_t write_handout(const fs::path& dir, const Course& course,
                          const std::optional<Assignment>& assignment,
                          const HandoutOptions& options);

/// Adds to a handout what grading the lab takes: its answer key, and a whole program's own checker
/// or the solution whose output it is held against.
void add_answers(const fs::path& handout, const Lab& lab);

/// Writes a small, complete lab into a course, which it makes if need be, and returns its files.
/// Throws InputError, with nothing written, if the name is unfit or taken.
std::vector<fs::path> scaffold_lab(const fs::path& course_dir, const std::string& name);

}  // namespace overlab::authoring
