#include "judge/score/cases.h"

#include <algorithm>
#include <utility>

#include "judge/score/criteria.h"

namespace overlab {
namespace {

struct AnalysedCase {
  Trace trace;
  Analysis analysis;
};

/// Lower comes first.
auto interest_of(const AnalysedCase& one, const ProgramRubric& program) {
  const bool is_wrong = std::ranges::any_of(one.analysis.findings, [](const Finding& finding) {
    return is_error(finding) && is_about_the_answer(finding.code);
  });
  const std::string& id = one.trace.case_run->id;
  return std::tuple(!is_wrong, id != program.speed_case().id,
                    std::ranges::find(program.cases, id, &ProgramCase::id));
}

/// All of one case that a grade rests on.
auto verdict_of(const Trace& trace, const Rubric& rubric) {
  Analysis analysis = analyze_case(trace, rubric);
  std::erase_if(analysis.findings, [](const Finding& finding) {
    return !is_error(finding) || finding.code == Code::no_overlap;
  });
  // The criteria that need another case's must be marked too.
  Rubric alone = rubric;
  for (Criterion& criterion : alone.criteria) criterion.needs.clear();
  Result result;
  result.findings = analysis.findings;
  const JudgedRun run{trace, analysis};
  mark_criteria(alone, {&run, 1}, result);
  std::vector<double> scores;
  for (const Mark& mark : result.criteria) scores.push_back(mark.score);
  return std::tuple(scores, result.findings.empty(), analysis.unjudged);
}

}  // namespace

bool earns_the_same(const Trace& simulated, const Trace& timed, const Rubric& rubric) {
  return verdict_of(simulated, rubric) == verdict_of(timed, rubric);
}

Analysis analyze_case(const Trace& trace, const Rubric& rubric) {
  const CasePolicy asked{.pieces = rubric.program->pieces,
                         .speed = trace.case_run->id == rubric.program->speed_case().id};
  return analyze(trace, Policy::for_case(rubric.thresholds, asked), rubric.facts());
}

Checked score_cases(const Lab& lab, Trace trace, const std::optional<Answers>& answers) {
  std::map<std::string, std::string> sources = std::exchange(trace.sources, {});
  std::vector<Trace> traces = std::exchange(trace.other_cases, {});
  traces.push_back(std::move(trace));
  std::vector<AnalysedCase> cases;
  for (Trace& one : traces) {
    one.sources = sources;
    Analysis analysis = analyze_case(one, lab.rubric);
    one.sources.clear();
    cases.push_back({std::move(one), std::move(analysis)});
  }
  std::ranges::stable_sort(
      cases, {}, [&](const AnalysedCase& one) { return interest_of(one, *lab.rubric.program); });

  std::vector<JudgedRun> runs;
  for (const AnalysedCase& one : cases) runs.push_back({one.trace, one.analysis});
  Result result = score(lab, runs, answers);
  Checked checked{std::move(cases[0].trace), std::move(cases[0].analysis), std::move(result)};
  checked.trace.sources = std::move(sources);
  for (AnalysedCase& other : std::span(cases).subspan(1)) {
    checked.trace.other_cases.push_back(std::move(other.trace));
  }
  return checked;
}

}  // namespace overlab
