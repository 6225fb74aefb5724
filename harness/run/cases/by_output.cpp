// A right output does not show which of the program's work made it, if any did. So the program runs
// again with an attempt's results spoiled: if its output is as right as before, that attempt is a
// decoy. The attempt that is left is then held against the program's others, and the instructor's.

#include <fmt/core.h>

#include "judge/findings.h"
#include "judge/policy.h"
#include "run/cases/answer.h"
#include "run/cases/checker.h"
#include "run/cases/comparison.h"
#include "run/cases/contenders.h"
#include "run/cases/dependence.h"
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

/// `other` completes "those of ...".
Opinion opinion_of_flaw(const Likeness& flaw, std::size_t size, const std::string& other) {
  if (flaw.kind == Likeness::Kind::stops_short) {
    return {Opinion::Kind::wrong,
            fmt::format("only {} bytes of results come down here, and {} in {}", flaw.byte, size,
                        other)};
  }
  return {Opinion::Kind::wrong,
          fmt::format("these results differ from those of {}, first near byte {} of {}", other,
                      flaw.byte, size)};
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

    if (const Contender* const used = first_that_matters()) return judge_pass(best_step_of(*used));
    // The answer may come from work that is too small to be a contender.
    if (!opinion_of_output(trial_, *trial_.run(Way::simulated, all_deliveries(flows_)))
             .is_right()) {
      return {.right = {all_attempts(trace_, flows_).back()}};
    }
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

  Answer judge_pass(const Contender& used) {
    const auto fastest_part = std::ranges::find_if(contenders_, [&](const Contender& one) {
      return !one.is_several_passes && used.deliveries.contains(*one.deliveries.rbegin());
    });
    const Contender& pass =
        used.is_several_passes && fastest_part != contenders_.end() ? *fastest_part : used;
    std::optional<WrongAnswer> wrong;
    for (const Contender& other : contenders_) {
      if (!wrong) wrong = flaw_beside_baseline(pass, other);
      if (!wrong && &other < &used) wrong = flaw_beside_baseline(other, used);
    }
    if (!wrong) wrong = flaw_beside_model(used.attempt);
    return wrong ? Answer{.wrong = std::move(wrong)} : Answer{.right = {used.attempt}};
  }

  /// A right baseline does not excuse a wrong pipeline, and its results are not the pipeline's.
  std::optional<WrongAnswer> flaw_beside_baseline(const Contender& pipeline,
                                                  const Contender& baseline) {
    if (pipeline.is_several_passes || baseline.is_several_passes ||
        pipeline.deliveries.contains(*baseline.deliveries.begin())) {
      return std::nullopt;
    }
    std::vector<bool> spent(flows_.size());
    for (const Id id : baseline.attempt.operations) spent[id] = true;
    const Attempt own = trace_back(trace_, flows_, pipeline.attempt.outputs, spent);
    if (!share_kernels_by(trace_, own, baseline.attempt, &Operation::name) ||
        !is_the_real_attempt(trace_, own, {baseline.attempt})) {
      return std::nullopt;
    }
    const PassValues wanted = values(baseline.attempt);
    if (!is_elementwise(wanted)) return std::nullopt;
    const std::string& results = wanted.results.front();
    const PassValues got = values(own);
    const Likeness likeness = compare_results(results, got.results);
    if (likeness.kind != Likeness::Kind::unrelated &&
        brings_down_results_of(own, baseline.attempt)) {
      return explain_wrong(trace_, flows_, own, leaning_on_leftovers());
    }
    if (!likeness.is_flawed()) return std::nullopt;
    if (!is_a_slip(likeness, got, wanted) && dependence_.is_on(pipeline.deliveries))
      return std::nullopt;
    if (!agrees_with_model(wanted) && !dependence_.is_on(baseline.deliveries)) return std::nullopt;
    const Id site = trace_.operations[*baseline.attempt.kernels.begin()].site;
    const std::string other = "the pass at " + analysis::Findings(trace_).where(site);
    return explain_wrong(trace_, flows_, own, opinion_of_flaw(likeness, results.size(), other));
  }

  bool brings_down_results_of(const Attempt& attempt, const Attempt& other) const {
    const auto is_the_others = [&](const Flow::Source& source) {
      return other.kernels.contains(source.operation);
    };
    return std::ranges::any_of(attempt.outputs, [&](const Piece& piece) {
      return is_transfer(trace_.operations[piece.operation].kind) &&
             std::ranges::any_of(flows_[piece.operation].sources, is_the_others);
    });
  }

  /// A few wrong elements hardly move a printed sum, and a program's own check may miss them.
  std::optional<WrongAnswer> flaw_beside_model(const Attempt& used) const {
    if (!has_model_results()) return std::nullopt;
    const PassValues& wanted = model_answer(trial_).values;
    const PassValues own = values(used);
    if (!has_inputs_of(own, wanted)) return std::nullopt;
    const std::string& results = wanted.results.front();
    const Likeness likeness = compare_results(results, own.results);
    if (!is_a_slip(likeness, own, wanted)) return std::nullopt;

    const bool is_short = likeness.kind == Likeness::Kind::stops_short;
    // A program may choose a smaller size, and then it has no room for the rest.
    const Id allocation = used.outputs.front().allocation;
    if (is_short && (allocation == none || trace_.calls[allocation].size != results.size())) {
      return std::nullopt;
    }
    // Or this is only one step of a sweep.
    const auto does_the_job = [&](const Contender& one) {
      return agrees_with_model(values(one.attempt));
    };
    if (std::ranges::any_of(contenders_, does_the_job)) return std::nullopt;
    return explain_wrong(trace_, flows_, used,
                         opinion_of_flaw(likeness, results.size(), "the lab's own solution"));
  }

  bool has_model_results() const {
    return trial_.rule().elementwise && fs::exists(trial_.lab.solution()) &&
           !model_answer(trial_).values.results.empty();
  }

  bool agrees_with_model(const PassValues& own) const {
    return has_model_results() &&
           compare_results(model_answer(trial_).values.results.front(), own.results).kind ==
               Likeness::Kind::agrees;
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
