#pragma once

#include <optional>
#include <span>

#include "judge/analysis.h"
#include "judge/course/lab.h"
#include "judge/score/result.h"
#include "model/trace/trace.h"

namespace overlab {

/// Pure. `analysis` is `analyze(trace, lab.rubric.thresholds, lab.rubric.facts())`.
/// With no `answers` the questions are deferred; final grading passes empty ones instead.
Result score(const Lab& lab, const Trace& trace, const Analysis& analysis,
             const std::optional<Answers>& answers = std::nullopt);

/// A run and its analysis. A whole program has one for each case.
struct JudgedRun {
  const Trace& trace;
  const Analysis& analysis;
};

/// The first run is the one that a report shows: only its findings point into a timeline.
Result score(const Lab& lab, std::span<const JudgedRun> runs,
             const std::optional<Answers>& answers);

/// Gives a manual item its points, and updates the totals and the status. Throws InputError if
/// there is no such item or the points are out of its range.
void award(Result& result, std::string_view item, double points, std::string note = "");

}  // namespace overlab
