#include "app/staff/grading/changed_score.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace overlab::grading {

void set_score(Result& result, const Lab& lab, const Points& changed) {
  const bool full = changed.points == lab.rubric.points;
  result.manual.push_back(
      {.id = "changed",
       .title = fmt::format("The course's staff set this grade to {:g}", changed.points),
       .outcome = Verdict::met,
       .note = changed.reason});
  result.status = full ? Status::passed : Status::failed;
  result.score = changed.points;
  result.max_score = lab.rubric.points;
  result.reason.clear();
}

void set_score(Row& row, const Lab& lab, const Points& changed) {
  // Better work may have come in since the score was set.
  row.needs_a_look = row.judged() && changed.points < row.score;
  row.notes = {fmt::format("changed from {}: {}", row.grade(), changed.reason)};
  row.looks = row.needs_a_look ? row.notes : std::vector<std::string>();
  row.score = changed.points;
  row.max_score = lab.rubric.points;
  row.standing = row.score == row.max_score ? Standing::passed : Standing::failed;
  row.waiting.clear();
  row.worth_retrying = false;
}

std::vector<std::string> adjust_score(Result& result, const std::vector<Adjustment>& adjustments) {
  if (adjustments.empty() || result.status == Status::unjudged) return {};
  double full = result.max_score;
  for (const Mark& item : result.manual) {
    if (item.outcome == Verdict::deferred) full += item.max_score;
  }
  std::vector<std::string> notes;
  double score = result.score;
  for (const Adjustment& adjustment : adjustments) {
    const double points = adjustment.percent ? full * adjustment.amount / 100 : adjustment.amount;
    score += points;
    std::string what = fmt::format("{} {}", points < 0 ? "deducted" : "added",
                                   sheet::format_number(std::abs(points)));
    if (adjustment.percent)
      what += fmt::format(" ({:g}% of {:g})", std::abs(adjustment.amount), full);
    notes.push_back(fmt::format("{}: {}", what, adjustment.reason));
    result.manual.push_back({.id = "changed",
                             .title = "The course's staff " + what,
                             .outcome = points < 0 ? Verdict::missed : Verdict::met,
                             .note = adjustment.reason});
  }
  score = std::round(score * 1e6) / 1e6;
  result.score = std::clamp(score, 0.0, result.max_score);
  if (result.score != score) notes.push_back("held at " + sheet::format_number(result.score));
  result.status = result.score == result.max_score ? Status::passed : Status::failed;
  return notes;
}

}  // namespace overlab::grading
