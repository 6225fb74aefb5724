#include "judge/score/criteria.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/lists.h"
#include "base/text.h"

namespace overlab {
namespace {

/// A run with no case's id, such as one that did not compile, stands for all.
bool is_one_of(const std::vector<std::string>& cases, const Trace& trace) {
  return cases.empty() || !trace.case_run || trace.case_run->id.empty() ||
         std::ranges::count(cases, trace.case_run->id) > 0;
}

/// A program that crashes once it has its whole answer has not lost that.
bool spoils_everything(Code code, const Trace& trace) {
  const bool answered = trace.case_run && !trace.case_run->wrong && trace.case_run->answer_checked;
  return category_of(code) == Category::stopped && !(code == Code::crash && answered);
}

/// An error that no criterion names still costs, so a gap in a rubric cannot give full marks. A
/// scale prices slowness by itself.
bool costs(Code code, const Trace& trace, const Criterion& criterion, const Rubric& rubric) {
  if (!is_one_of(criterion.cases, trace)) return false;
  const auto names = [&](const Criterion* c) { return std::ranges::count(c->without, code) > 0; };
  if (spoils_everything(code, trace) || names(&criterion)) return true;
  std::vector<const Criterion*> of_this_run;
  for (const Criterion& other : rubric.criteria) {
    if (is_one_of(other.cases, trace)) of_this_run.push_back(&other);
  }
  if (std::ranges::any_of(of_this_run, names)) return false;
  if (is_about_the_answer(code)) return &criterion == of_this_run.front();
  const auto has_scale = [](const Criterion* other) { return other->scale.has_value(); };
  const bool is_priced = code != Code::no_overlap && std::ranges::any_of(of_this_run, has_scale);
  return !is_priced && &criterion == of_this_run.back();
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

/// From 0 to 1.
double share_on(const Scale& scale, double value) {
  return std::clamp((value - scale.from) / (scale.to - scale.from), 0.0, 1.0);
}

std::string note_of(const Scale& scale, double value) {
  std::string text = scale.message;
  if (text.empty()) {
    text =
        scale.fact + " is {value}" + (scale.reference ? ", and the reference's {reference}" : "");
  }
  text = replace_all(text, "{value}", shown(value));
  if (scale.reference) text = replace_all(text, "{reference}", shown(*scale.reference));
  return fmt::format("{}; {} earns all the points, and {} none", text, shown(scale.to),
                     shown(scale.from));
}

class CriterionMarker {
 public:
  CriterionMarker(const Criterion& criterion, const Rubric& rubric, std::size_t analysed,
                  Result& result)
      : criterion_(criterion), rubric_(rubric), analysed_(analysed), result_(result) {}

  Mark mark(std::span<const JudgedRun> runs) {
    Mark mark{.id = criterion_.id, .title = criterion_.title, .max_score = criterion_.points};
    if (const Mark* lacking = unmet_need()) {
      mark.outcome = Verdict::skipped;
      mark.note = "needs " + lacking->id;
      return mark;
    }
    for (const JudgedRun& run : runs) {
      weigh_errors(run);
      if (has_its_facts(run.trace)) weigh_facts(run);
    }

    if (!causes_.empty()) {
      mark.note = join(causes_, ", ", [](Code code) { return to_string(code); });
    } else if (!unknown_fact_.empty()) {
      mark.outcome = Verdict::skipped;
      mark.note = rubric_.program ? "needs the right answer" : "needs a run that finishes";
      blame_the_machine_if_unexplained();
    } else if (awaits_checker_) {
      mark.outcome = Verdict::deferred;
      mark.note = "the answer is checked when you hand in";
    } else {
      mark.outcome = share_ == 1 ? Verdict::met : Verdict::missed;
      mark.score = share_ == 1 ? mark.max_score : std::floor(share_ * mark.max_score * 10) / 10;
      mark.note = scale_note_;
    }
    return mark;
  }

 private:
  const Mark* unmet_need() const {
    for (const Mark& earlier : result_.criteria) {
      const bool is_met = earlier.outcome == Verdict::met || earlier.outcome == Verdict::deferred;
      if (!is_met && std::ranges::count(criterion_.needs, earlier.id) > 0) return &earlier;
    }
    return nullptr;
  }

  bool has_its_facts(const Trace& trace) const {
    if (!rubric_.program || !criterion_.cases.empty()) return is_one_of(criterion_.cases, trace);
    return is_one_of({rubric_.program->speed_case().id}, trace);
  }

  void weigh_errors(const JudgedRun& run) {
    for (const Finding& finding : those(run.analysis.findings, is_error)) {
      if (costs(finding.code, run.trace, criterion_, rubric_)) causes_.insert(finding.code);
    }
    awaits_checker_ |= run.trace.case_run && !run.trace.case_run->answer_checked &&
                       costs(Code::wrong_result, run.trace, criterion_, rubric_);
  }

  const Fact* find_fact(const JudgedRun& run, const std::string& name) {
    const auto fact = run.analysis.facts.find(name);
    if (fact != run.analysis.facts.end()) return &fact->second;
    unknown_fact_ = name;
    return nullptr;
  }

  void weigh_facts(const JudgedRun& run) {
    for (const Bound& bound : criterion_.require) {
      const Fact* fact = find_fact(run, bound.fact);
      if (fact == nullptr || holds(bound, fact->value)) continue;
      causes_.insert(bound.code);
      add_finding(result_.findings, analysed_, finding_of(bound, *fact, run.trace));
    }
    if (!criterion_.scale) return;
    const Scale& scale = *criterion_.scale;
    const Fact* fact = find_fact(run, scale.fact);
    if (fact == nullptr || share_on(scale, fact->value) > share_) return;
    share_ = share_on(scale, fact->value);
    scale_note_ = note_of(scale, fact->value);
  }

  /// With no error to explain why the fact is unknown, the fault is not the student's.
  void blame_the_machine_if_unexplained() {
    const auto analysed = std::span(result_.findings).first(analysed_);
    if (!result_.reason.empty() || std::ranges::any_of(analysed, is_error)) return;
    result_.reason =
        fmt::format("the run did not show '{}', which the rubric asks for", unknown_fact_);
  }

  const Criterion& criterion_;
  const Rubric& rubric_;
  std::size_t analysed_;  ///< how many of the result's findings are the analyses'
  Result& result_;

  std::set<Code> causes_;
  std::string unknown_fact_;
  bool awaits_checker_ = false;
  double share_ = 1;
  std::string scale_note_;
};

}  // namespace

void mark_criteria(const Rubric& rubric, std::span<const JudgedRun> runs, Result& result) {
  const std::size_t analysed = result.findings.size();
  for (const Criterion& criterion : rubric.criteria) {
    result.criteria.push_back(CriterionMarker(criterion, rubric, analysed, result).mark(runs));
  }
}

}  // namespace overlab
