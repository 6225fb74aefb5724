#pragma once

#include "judge/course/course.h"
#include "run/check/check.h"
#include "support/paths.h"

namespace overlab::test {

/// The lab vector-add, with one small case.
inline Lab small_lab() {
  Lab lab = Course().lab("vector-add");
  lab.rubric.program->cases = {{.id = "large", .arguments = {"10007", "701"}, .speed = true}};
  return lab;
}

inline Checked check_scene(const std::string& scene, const Lab& lab = small_lab(),
                           check::Backend backend = check::Backend::sim,
                           const std::string& file = "vector-adds.cu") {
  return check::check(lab,
                      {.solution = source_dir() / "tests/programs/graded" / file,
                       .program_line = "-- {N} {SEGMENT} " + scene},
                      {.backend = backend, .seed = 1});
}

}  // namespace overlab::test
