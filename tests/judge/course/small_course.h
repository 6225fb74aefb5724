#pragma once

#include <gtest/gtest.h>

#include "base/error.h"
#include "judge/course/course.h"
#include "support/text.h"

namespace overlab::test {

inline const std::string small_rubric = R"(title: First
driver: plain
points: 100
criteria:
  - {id: correct, points: 40, without: [race]}
  - {id: waits, points: 25, needs: [correct], without: [early-sync]}
  - id: tidy
    points: 15
    needs: [correct]
    require:
      - {fact: leaked_pinned, at_most: 0, code: leak, message: "{value} left pinned"}
hints:
  - nudge
  - near answer
  - {when: [race], text: about the race}
questions:
  - {id: time, text: "How long?", unit: ms, points: 4}
  - {id: pick, text: "Which?", choices: [The host, The device, Neither], points: 6}
manual:
  - {id: writeup, points: 10, file: writeup.md}
)";

/// A course of two labs, in a folder of its own. Only the first has a key.
class SmallCourse : public testing::Test {
 protected:
  SmallCourse() {
    write_file(root / "labs/drivers/plain.cu", "// a driver\n");
    for (const std::string folder : {"01-first-steps", "02-second"}) {
      write_file(root / "labs" / folder / "lab.h", "// a header\n");
      write_file(root / "labs" / folder / "writeup.md", "# Write here\n");
      write_file(root / "labs" / folder / "solution.cu", "// overlab: " + folder.substr(3) + "\n");
      write_file(root / "rubric" / (folder + ".yaml"), small_rubric);
    }
    write_file(root / "reference/01-first-steps/answers.yaml",
               "time: {answer: 19.5, tolerance: 0.1, why: Add them.}\npick: {answer: [a, c]}\n");
  }

  Course course() const { return Course(root); }

  TempDir dir;
  fs::path root = dir.path() / "a course";
};

/// The same, with two labs more that take whole programs.
class ProgramCourse : public SmallCourse {
 protected:
  ProgramCourse() {
    for (const std::string folder : {"03-sums", "04-scales"}) {
      write_file(root / "labs" / folder / "solution.cu",
                 "// overlab: " + folder.substr(3) + "\nint main() {}\n");
      write_file(root / "rubric" / (folder + ".yaml"), R"(title: Whole
points: 100
program:
  usage: N SEGMENT
  cases: [{id: even, arguments: 8 2}]
  answer: {lines: sum}
criteria: [{id: correct, points: 100, without: [race]}]
)");
    }
  }
};

/// The message of the InputError that `step` throws.
std::string refusal(const auto& step) {
  try {
    step();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace overlab::test
