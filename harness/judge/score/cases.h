#pragma once

#include <optional>

#include "judge/score/score.h"

namespace overlab {

struct Checked {
  Trace trace;
  Analysis analysis;
  Result result;
};

/// The analysis of one of a whole program's cases, by its lab's rubric.
Analysis analyze_case(const Trace& trace, const Rubric& rubric);

/// Whether one case earns the same with a GPU's times put in as it did on the simulator. The
/// overlap that was measured is left aside, since a rubric may ask for it.
bool earns_the_same(const Trace& simulated, const Trace& timed, const Rubric& rubric);

/// Scores all the cases that `trace` holds. The result's trace is the case to show, with the rest
/// inside it: one whose answer is wrong, or else the one that is judged for speed.
Checked score_cases(const Lab& lab, Trace trace, const std::optional<Answers>& answers);

}  // namespace overlab
