#include "judge/score/score.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/layout.h"
#include "base/text.h"

namespace overlab {
namespace {

bool is_error(const Finding& finding) { return finding.severity == Severity::error; }

/// An error that no criterion names still costs, so a gap in a rubric cannot give full marks.
bool costs(Code code, const Criterion& criterion, const Rubric& rubric) {
  const auto names = [&](const Criterion& c) { return std::ranges::count(c.without, code) > 0; };
  if (category_of(code) == Category::stopped || names(criterion)) return true;
  if (std::ranges::any_of(rubric.criteria, names)) return false;
  return &criterion ==
         (is_about_the_answer(code) ? &rubric.criteria.front() : &rubric.criteria.back());
}

bool holds(const Bound& bound, double value) {
  return value >= bound.at_least.value_or(value) && value <= bound.at_most.value_or(value);
}

std::string shown(double value) {
  if (value == std::trunc(value)) return fmt::format("{:.0f}", value);
  return std::abs(value) < 0.1 ? fmt::format("{:.2g}", value) : fmt::format("{:.2f}", value);
}

std::string message_of(const Bound& bound, double value) {
  if (!bound.message.empty()) return replace_all(bound.message, "{value}", shown(value));
  const bool low = bound.at_least && value < *bound.at_least;
  return fmt::format("{} is {}, and this lab asks for at {} {}", bound.fact, shown(value),
                     low ? "least" : "most", shown(low ? *bound.at_least : *bound.at_most));
}

Finding finding_of(const Bound& bound, const Fact& fact, const Trace& trace) {
  Finding finding{.code = bound.code,
                  .message = fact.message.empty() ? message_of(bound, fact.value) : fact.message,
                  .help = bound.help,
                  .detail = fact.detail};
  const Frame* frame = trace.frame(fact.site);
  if (frame == nullptr && trace.lab) {
    const auto run = trace.lab->entry_points.find("run");
    if (run != trace.lab->entry_points.end()) frame = &run->second;
  }
  if (frame != nullptr) {
    finding.file = frame->file;
    finding.line = frame->line;
  }
  return finding;
}

/// One cause gets one finding: a bound raises what the analysis said of that line to an error.
void add_finding(std::vector<Finding>& findings, std::size_t analysed, const Finding& broken) {
  for (std::size_t i = 0; i < analysed; ++i) {
    Finding& known = findings[i];
    if (known.code != broken.code || known.file != broken.file || known.line != broken.line)
      continue;
    if (is_error(known)) return;
    known.severity = Severity::error;
    known.message = broken.message;
    known.detail = broken.detail;
    if (!broken.help.empty()) known.help = broken.help;
    return;
  }
  findings.push_back(broken);
}

/// Adds the findings of the criterion's broken bounds to `result`.
Mark mark_criterion(const Criterion& criterion, const Rubric& rubric, const Trace& trace,
                    const Analysis& analysis, Result& result) {
  Mark mark{.id = criterion.id, .title = criterion.title, .max_score = criterion.points};
  for (const Mark& earlier : result.criteria) {
    if (earlier.outcome != Verdict::met && std::ranges::count(criterion.needs, earlier.id) > 0) {
      mark.outcome = Verdict::skipped;
      mark.note = "needs " + earlier.id;
      return mark;
    }
  }

  std::set<Code> causes;
  for (const Finding& finding : analysis.findings) {
    if (is_error(finding) && costs(finding.code, criterion, rubric)) causes.insert(finding.code);
  }
  std::string unknown;
  for (const Bound& bound : criterion.require) {
    const auto fact = analysis.facts.find(bound.fact);
    if (fact == analysis.facts.end()) {
      unknown = bound.fact;
    } else if (!holds(bound, fact->second.value)) {
      causes.insert(bound.code);
      add_finding(result.findings, analysis.findings.size(),
                  finding_of(bound, fact->second, trace));
    }
  }

  if (!causes.empty()) {
    mark.note = join(causes, ", ", [](Code code) { return to_string(code); });
  } else if (unknown.empty()) {
    mark.outcome = Verdict::met;
    mark.score = mark.max_score;
  } else {
    mark.outcome = Verdict::skipped;
    mark.note = "needs a run that finishes";
    // With no error to explain why the fact is unknown, the fault is not the student's.
    if (result.reason.empty() && std::ranges::none_of(analysis.findings, is_error)) {
      result.reason = fmt::format("the run did not show '{}', which the rubric asks for", unknown);
    }
  }
  return mark;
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
  Result result;
  result.lab = lab.name;
  result.backend = trace.measured() ? "gpu" : "sim";
  result.reason = analysis.unjudged;
  result.findings = analysis.findings;
  result.metrics = analysis.metrics;
  result.needs_rerun = !analysis.probes_wanted.empty();
  result.device = trace.devices.empty() ? "" : trace.devices.front().name;
  result.version = layout::version();
  result.lab_version = lab.version.runs;
  result.scoring_version = lab.version.scoring;
  if (trace.lab) {
    result.solution = trace.lab->solution;
    result.seed = trace.lab->seed;
  }

  const Rubric& rubric = lab.rubric;
  for (const Criterion& criterion : rubric.criteria) {
    result.criteria.push_back(mark_criterion(criterion, rubric, trace, analysis, result));
  }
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
