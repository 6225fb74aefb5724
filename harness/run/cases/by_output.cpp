// A right output does not show which of the program's work made it, if any did. So the program runs
// again with an attempt's results spoiled: if its output is still right, that attempt is a decoy.

#include <map>

#include "judge/cases/pass.h"
#include "run/cases/answer.h"
#include "run/cases/checker.h"
#include "run/cases/comparison.h"
#include "run/cases/groups.h"
#include "run/cases/model_answer.h"
#include "run/cases/wrong_answer.h"

namespace overlab::cases {
namespace {

/// An attempt with less than this share of the instructor's input is not the job. Floats in place
/// of doubles have half.
constexpr double fair_size = 0.4;
constexpr std::size_t most_reruns = 4;

Opinion ask_checker_about_output(const Trial& trial, const Run& run) {
  const TempDir folder;
  for (const std::string& name : trial.rule().files) {
    write_file(folder.path() / name, *run.read_output_file(name));
  }
  write_file(folder.path() / "stdout", run.outcome.output);
  return ask_checker(trial, folder.path());
}

/// One attempt, standing for its repeats.
struct Contender {
  Attempt attempt;
  std::set<Id> deliveries;  ///< the operations that bring its results down, and its repeats'
  double overlap = 0;
};

/// The attempts of a fair size, the one with the most overlap first. Without a size to go by, the
/// largest that is one delivery is taken for the job's.
std::vector<Contender> contenders_of(const Trace& trace, const Flows& flows, std::uint64_t job_size,
                                     int pieces) {
  std::vector<Attempt> attempts = all_attempts(trace, flows);
  std::uint64_t largest = 0;
  for (const Attempt& attempt : attempts) largest = std::max(largest, attempt.size);
  if (job_size == 0) {
    for (const Attempt& one : lone_attempts(trace, flows)) job_size = std::max(job_size, one.size);
  }
  const double least = std::min<double>(fair_size * job_size, largest);

  std::map<std::size_t, Contender> by_signature;
  for (Attempt& attempt : attempts) {
    if (static_cast<double>(attempt.size) < least) continue;
    Contender& one = by_signature[signature_of(trace, flows, attempt)];
    for (const Piece& piece : attempt.outputs) one.deliveries.insert(piece.operation);
    one.attempt = std::move(attempt);
  }
  std::vector<Contender> contenders;
  for (auto& [signature, one] : by_signature) {
    one.overlap = analysis::PlannedPass(trace, pass_of(trace, one.attempt), {}, pieces).overlap;
    contenders.push_back(std::move(one));
  }
  std::ranges::sort(contenders, {}, [](const Contender& one) {
    return std::tuple(-one.overlap, -std::ssize(one.attempt.streams), one.attempt.operations.size(),
                      one.attempt.operations.back());
  });
  return contenders;
}

/// The fastest that the output depends on; null if it depends on none.
Contender* first_that_matters(const Trial& trial, std::vector<Contender>& contenders) {
  std::set<Id> decoys;
  std::size_t reruns = 0;
  for (Contender& one : contenders) {
    const auto is_decoy = [&](Id id) { return decoys.contains(id); };
    if (std::ranges::any_of(one.deliveries, is_decoy)) continue;
    if (++reruns > most_reruns) return &contenders.back();
    const std::unique_ptr<Run> spoiled = trial.run(Way::simulated, one.deliveries);
    if (!opinion_of_output(trial, *spoiled).is_right()) return &one;
    decoys.insert(one.deliveries.begin(), one.deliveries.end());
  }
  return nullptr;
}

/// The answer may come from work that is too small to be a contender.
bool depends_on_any(const Trial& trial, const Flows& flows) {
  std::set<Id> all;
  for (Id id = 0; id < flows.size(); ++id) {
    if (!flows[id].outputs.empty()) all.insert(id);
  }
  return !opinion_of_output(trial, *trial.run(Way::simulated, all)).is_right();
}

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

Answer judge_output(const Trial& trial, const Run& run) {
  const Trace& trace = run.trace;
  const Flows flows = find_flows(trace);
  const std::uint64_t job_size = trial.rule().checker.empty() ? model_answer(trial).size : 0;
  std::vector<Contender> contenders =
      contenders_of(trace, flows, job_size, trial.lab.rubric.program->pieces);
  if (contenders.empty()) return {.wrong = explain_nothing_delivered(trace)};

  const Opinion opinion = opinion_of_output(trial, run);
  if (opinion.kind == Opinion::Kind::undecided) return {.undecided = opinion.message};
  const Attempt& fastest = contenders.front().attempt;
  if (!opinion.is_right()) return {.wrong = explain_wrong(trace, flows, fastest, opinion)};
  if (trace.measured()) return {.right = {fastest}};
  if (Contender* const real = first_that_matters(trial, contenders)) {
    return {.right = {std::move(real->attempt)}};
  }
  if (depends_on_any(trial, flows)) return {.right = {all_attempts(trace, flows).back()}};
  return {.wrong = WrongAnswer{
              .message = "the program's answer does not come from the device",
              .detail = "It stays the same when all that comes down from the device is spoiled.",
              .help = "print or write the results that the kernels computed",
              .site = trace.operations[fastest.outputs.back().operation].site}};
}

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
