// A right output does not show which of the program's work made it, if any did. So the program runs
// again with an attempt's results spoiled: if its output is as right as before, that attempt is a
// decoy.

#include "judge/policy.h"
#include "run/cases/answer.h"
#include "run/cases/checker.h"
#include "run/cases/comparison.h"
#include "run/cases/contenders.h"
#include "run/cases/dependence.h"
#include "run/cases/flaws.h"
#include "run/cases/groups.h"
#include "run/cases/model_answer.h"
#include "run/cases/results.h"
#include "run/cases/rivals.h"
#include "run/cases/wrong_answer.h"

namespace overlab::cases {
namespace {

constexpr std::size_t most_reruns = 4;

Opinion ask_checker_about_output(const Trial& trial, const Run& run) {
  const TempDir folder;
  for (const std::string& name : trial.rule().files) {
    write_file(folder.path() / name, *run.read_output_file(name));
  }
  write_file(folder.path() / "stdout", run.outcome.output);
  return ask_checker(trial, folder.path());
}

class OutputJudge {
 public:
  OutputJudge(const Trial& trial, const Run& run)
      : trial_(trial),
        run_(run),
        trace_(run.trace),
        ledger_(run.ledger()),
        dependence_(trial, run) {}

  Answer judge() && {
    const std::uint64_t job_size = trial_.rule().checker.empty() ? model_answer(trial_).size : 0;
    contenders_ = contenders_of(trace_, flows_, job_size, trial_.lab.rubric.program->pieces);
    if (contenders_.empty()) return {.wrong = explain_nothing_delivered(trace_)};

    const Opinion opinion = opinion_of_output(trial_, run_);
    if (opinion.kind == Opinion::Kind::undecided) return {.undecided = opinion.message};
    const Attempt& fastest = contenders_.front().attempt;
    if (!opinion.is_right()) return {.wrong = explain_wrong(trace_, flows_, fastest, opinion)};
    if (trace_.measured()) return {.right = {fastest}};

    if (const Contender* const found = first_that_matters()) {
      const Contender& used = best_step_of(*found);
      FlawFinder flaws(trial_, run_, flows_, ledger_, contenders_, dependence_);
      if (std::optional<WrongAnswer> wrong = flaws.find(used)) return {.wrong = std::move(wrong)};
      return {.right = {used.attempt}};
    }
    // The answer may come from work that is too small to be a contender.
    if (dependence_.is_wrong_without(all_deliveries(flows_)))
      return {.right = {all_attempts(trace_, flows_).back()}};
    return {.wrong = explain_independent_output(trace_, fastest)};
  }

 private:
  /// The fastest that the output depends on; null if none is found.
  const Contender* first_that_matters() {
    std::set<Id> decoys;
    std::size_t reruns = 0;
    for (const Contender& one : contenders_) {
      const auto is_decoy = [&](Id id) { return decoys.contains(id); };
      if (std::ranges::any_of(one.deliveries, is_decoy)) continue;
      if (++reruns > most_reruns) return last_if_it_matters();
      if (dependence_.is_on(one.deliveries)) return &one;
      // A program that compares two passes notices nothing when both are spoiled.
      if (!one.is_several_passes) decoys.insert(one.deliveries.begin(), one.deliveries.end());
    }
    return nullptr;
  }

  const Contender* last_if_it_matters() {
    const Contender& last = *std::ranges::max_element(contenders_, {}, [](const Contender& one) {
      return std::pair(!one.is_several_passes, *one.deliveries.rbegin());
    });
    return dependence_.is_on(last.deliveries) ? &last : nullptr;
  }

  /// A sweep may print only its last step's results. A faster step with the same ones is as good.
  const Contender& best_step_of(const Contender& used) const {
    std::optional<PassValues> wanted;
    for (const Contender* one = contenders_.data(); one != &used; ++one) {
      if (one->attempt.leftover != none || share_a_launch(one->attempt, used.attempt) ||
          !share_kernels_by(trace_, one->attempt, used.attempt, &Operation::site)) {
        continue;
      }
      if (!wanted) wanted = values(used.attempt);
      const PassValues own = values(one->attempt);
      if (has_inputs_of(own, *wanted) && own.results == wanted->results) return *one;
    }
    return used;
  }

  PassValues values(const Attempt& attempt) const {
    return values_of(trace_, flows_, ledger_, attempt);
  }

  const Trial& trial_;
  const Run& run_;
  const Trace& trace_;
  const Flows flows_ = find_flows(trace_);
  const ledger::Reader ledger_;
  Dependence dependence_;
  std::vector<Contender> contenders_;
};

}  // namespace

Opinion opinion_of_output(const Trial& trial, const Run& run) {
  const AnswerRule& rule = trial.rule();
  for (const std::string& name : rule.files) {
    if (!run.read_output_file(name)) {
      return {Opinion::Kind::wrong, "the program does not write " + name};
    }
  }
  if (!rule.checker.empty()) return ask_checker_about_output(trial, run);
  const ModelAnswer& expected = model_answer(trial);
  std::string difference;
  if (rule.lines) difference = compare_lines(expected.output, run.outcome.output, rule);
  for (const auto& [name, bytes] : expected.files) {
    if (difference.empty())
      difference = compare_file(name, bytes, *run.read_output_file(name), rule);
  }
  return {difference.empty() ? Opinion::Kind::right : Opinion::Kind::wrong, difference};
}

Answer judge_output(const Trial& trial, const Run& run) { return OutputJudge(trial, run).judge(); }

Answer take_on_trust(const Run& run) {
  const Flows flows = find_flows(run.trace);
  Answer answer;
  for (Contender& one : contenders_of(run.trace, flows, 0, CasePolicy().pieces)) {
    answer.right.push_back(std::move(one.attempt));
  }
  if (answer.right.empty()) answer.wrong = explain_nothing_delivered(run.trace);
  return answer;
}

}  // namespace overlab::cases
