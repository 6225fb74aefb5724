#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "judge/course/answers.h"
#include "judge/course/rubric.h"

namespace overlab {

/// A lab as a course lists it, before any of its files is read.
struct LabName {
  int number = 0;
  std::string name;    ///< "some-lab"
  std::string folder;  ///< "02-some-lab"
};

/// Fingerprints of a lab's files. While `runs` stays the same, a kept trace can be scored again.
struct LabVersion {
  std::string runs;     ///< the lab's headers and its driver, or all that decides a program's runs
  std::string scoring;  ///< the rubric and the answer key
};

struct Lab : LabName {
  fs::path dir;        ///< README.md, solution.cu, lab.h
  fs::path reference;  ///< solution.cu, right/, wrong/; a handout has no such folder
  fs::path driver;     ///< the driver's source: the course's own, else the stock course's
  /// Of a whole program: in `reference`, or else in labs/checkers. Empty in a handout that lacks
  /// it.
  fs::path checker;
  Rubric rubric;
  std::optional<AnswerKey> key;
  LabVersion version;

  fs::path starter() const { return dir / "solution.cu"; }

  /// The instructor's solution. A whole program's may be a folder.
  fs::path solution() const {
    return rubric.program && fs::is_directory(reference / "solution") ? reference / "solution"
                                                                      : reference / "solution.cu";
  }
};

}  // namespace overlab
