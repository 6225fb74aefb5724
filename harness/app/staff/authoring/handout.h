#pragma once

#include <optional>

#include "judge/course/assignment.h"
#include "judge/course/course.h"

namespace overlab::authoring {

/// Writes the repository that students clone: overlab's source, with these labs as its stock
/// course. `dir` must be new, or hold nothing but .git. Returns how many labs it has.
std::size_t write_handout(const fs::path& dir, const Course& course,
                          const std::optional<Assignment>& assignment);

}  // namespace overlab::authoring
