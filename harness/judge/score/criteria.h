#pragma once

#include <span>

#include "judge/score/score.h"

namespace overlab {

/// Marks the rubric's criteria in `result`, which holds the runs' findings already, and adds those
/// of broken bounds.
void mark_criteria(const Rubric& rubric, std::span<const JudgedRun> runs, Result& result);

inline bool is_error(const Finding& finding) { return finding.severity == Severity::error; }

}  // namespace overlab
