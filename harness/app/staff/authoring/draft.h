#pragma once

#include <string>

#include "app/staff/authoring/answer_rule.h"
#include "judge/course/lab.h"

namespace overlab::authoring {

/// What is known of a lab that is being made from a program, and the texts that say it.
struct Draft {
  LabName name;
  ProgramRubric program;
  Proposal proposal;   ///< unless the author brings a checker
  double overlap = 0;  ///< that earns full marks; 0 if the lab is not about overlap

  std::string rubric() const;
  std::string readme() const;
  /// For a program that only complains when its own check fails.
  std::string checker() const;
};

}  // namespace overlab::authoring
