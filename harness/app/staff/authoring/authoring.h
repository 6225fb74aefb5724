#pragma once

#include <optional>

#include "judge/course/assignment.h"
#include "judge/course/course.h"

namespace overlab::authoring {

/// Writes the repository that students clone: overlab's source, with these labs as its stock
/// course. `dir` must be new, or hold nothing but .git. Returns how many labs it has.
std::size_t write_handout(const fs::path& dir, const Course& course,
                          const std::optional<Assignment>& assignment);

/// Writes a small, complete lab into a course, which it makes if need be, and returns its files.
/// Throws InputError, with nothing written, if the name is unfit or taken.
std::vector<fs::path> scaffold_lab(const fs::path& course_dir, const std::string& name);

}  // namespace overlab::authoring
