#include "judge/score/score.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/layout.h"
#include "base/text.h"
#include "judge/score/criteria.h"

namespace overlab {
namespace {

std::string case_sentence(const Trace& trace) {
  if (!trace.case_run || trace.case_run->id.empty() || !trace.program) return "";
  return fmt::format("In the case '{}': {}", trace.case_run->id,
                     join(trace.program->command, " ", shell_word));
}

/// Each cause once, however many cases show it. An error in the answer says which case did first,
/// and so does a cost in a case that is not shown.
std::vector<Finding> findings_of(std::span<const JudgedRun> runs) {
  std::vector<Finding> all;
  for (const JudgedRun& run : runs) {
    const std::size_t earlier = all.size();
    for (Finding finding : run.analysis.findings) {
      const auto repeats = [&](const Finding& known) {
        return known.code == finding.code && known.file == finding.file &&
               known.line == finding.line && known.severity <= finding.severity;
      };
      if (std::ranges::any_of(std::span(all).first(earlier), repeats)) continue;
      const bool is_shown = &run == &runs.front();
      if (!is_shown) finding.calls = finding.operations = {};
      const std::string where = runs.size() > 1 ? case_sentence(run.trace) : "";
      const bool is_wrong = is_error(finding) && is_about_the_answer(finding.code);
      if (!where.empty() && (is_wrong || (finding.cost_ms && !is_shown))) {
        finding.detail += (finding.detail.empty() ? "" : "\n") + where;
      }
      all.push_back(std::move(finding));
    }
  }
  return all;
}

std::string why_unjudged(const Rubric& rubric, std::span<const JudgedRun> runs) {
  for (const JudgedRun& run : runs) {
    if (!run.analysis.unjudged.empty()) return run.analysis.unjudged;
  }
  if (!rubric.program) return "";
  for (const ProgramCase& one : rubric.program->cases) {
    const auto stands_for_it = [&](const JudgedRun& run) {
      return run.trace.case_run->id.empty() || run.trace.case_run->id == one.id;
    };
    if (std::ranges::none_of(runs, stands_for_it)) {
      return fmt::format("the program was not run in the case '{}'; check it again", one.id);
    }
  }
  return "";
}

Mark mark_question(const Question& question, const Lab& lab,
                   const std::optional<Answers>& answers) {
  Mark mark{.id = question.id,
            .title = question.text,
            .outcome = Verdict::deferred,
            .max_score = question.points};
  if (answers && answers->contains(question.id)) mark.answer = answers->at(question.id);
  if (!answers) {
    mark.note = fmt::format("answer it in {}, beside the solution", answers_file);
  } else if (!lab.key) {
    mark.note = mark.answer.empty() ? "not answered yet" : "marked when you hand in";
  } else if (mark.answer.empty()) {
    mark.outcome = Verdict::unanswered;
    mark.note = fmt::format("not answered in {}", answers_file);
  } else {
    const KeyEntry& key = lab.key->at(question.id);
    const bool right = is_right(question, key, mark.answer);
    mark.outcome = right ? Verdict::met : Verdict::missed;
    mark.score = right ? question.points : 0;
    mark.note = key.why;
  }
  return mark;
}

void add_up(Result& result) {
  result.score = result.max_score = 0;
  for (const auto* marks : {&result.criteria, &result.questions, &result.manual}) {
    for (const Mark& mark : *marks) {
      if (mark.outcome == Verdict::deferred) continue;
      result.score += mark.score;
      result.max_score += mark.max_score;
    }
  }
  // Thirds of a hundred must add up to a hundred.
  for (double* total : {&result.score, &result.max_score}) *total = std::round(*total * 1e6) / 1e6;

  if (!result.reason.empty()) {
    result.status = Status::unjudged;
    result.score = 0;
  } else {
    const bool full =
        result.score == result.max_score && std::ranges::none_of(result.findings, is_error);
    result.status = full ? Status::passed : Status::failed;
  }
}

}  // namespace

Result score(const Lab& lab, const Trace& trace, const Analysis& analysis,
             const std::optional<Answers>& answers) {
  const JudgedRun only{trace, analysis};
  return score(lab, {&only, 1}, answers);
}

Result score(const Lab& lab, std::span<const JudgedRun> runs,
             const std::optional<Answers>& answers) {
  const auto& [trace, analysis] = runs.front();
  const auto measured =
      std::ranges::find_if(runs, [](const JudgedRun& run) { return run.trace.measured(); });
  const std::vector<Device>& devices = (measured == runs.end() ? trace : measured->trace).devices;
  Result result;
  result.lab = lab.name;
  result.backend = measured != runs.end() ? "gpu" : "sim";
  result.reason = why_unjudged(lab.rubric, runs);
  result.findings = findings_of(runs);
  result.metrics = analysis.metrics;
  result.needs_rerun = !analysis.probes_wanted.empty();
  result.device = devices.empty() ? "" : devices.front().name;
  result.version = layout::version();
  result.lab_version = lab.version.runs;
  result.scoring_version = lab.version.scoring;
  if (trace.lab) {
    result.solution = trace.lab->solution;
    result.seed = trace.lab->seed;
  } else if (trace.case_run) {
    result.solution = trace.case_run->solution;
    result.seed = trace.case_run->seed;
  }

  const Rubric& rubric = lab.rubric;
  mark_criteria(rubric, runs, result);
  if (!result.reason.empty()) {
    for (Mark& mark : result.criteria) {
      mark = {.id = mark.id,
              .title = mark.title,
              .outcome = Verdict::unjudged,
              .max_score = mark.max_score};
    }
  }
  for (const Question& question : rubric.questions) {
    result.questions.push_back(mark_question(question, lab, answers));
  }
  for (const ManualItem& item : rubric.manual) {
    result.manual.push_back({.id = item.id,
                             .title = item.title,
                             .outcome = Verdict::deferred,
                             .max_score = item.points,
                             .note = "scored by the course's staff"});
  }
  std::ranges::stable_sort(result.findings, {},
                           [](const Finding& f) { return std::pair(f.severity, f.code); });
  add_up(result);
  return result;
}

void award(Result& result, std::string_view item, double points, std::string note) {
  const auto mark = std::ranges::find(result.manual, item, &Mark::id);
  if (mark == result.manual.end())
    throw InputError("{} has no manually scored item '{}'", result.lab, item);
  if (!(points >= 0 && points <= mark->max_score)) {
    throw InputError("'{}' of {} takes from 0 to {:g} points, not {:g}", item, result.lab,
                     mark->max_score, points);
  }
  mark->outcome = points == mark->max_score ? Verdict::met : Verdict::missed;
  mark->score = points;
  mark->note = std::move(note);
  add_up(result);
}

}  // namespace overlab
