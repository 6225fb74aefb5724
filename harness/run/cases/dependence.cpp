#include "run/cases/dependence.h"

#include "run/cases/answer.h"
#include "run/cases/comparison.h"
#include "run/cases/model_answer.h"

namespace overlab::cases {

Dependence::Loss Dependence::loss_of(const std::set<Id>& deliveries) {
  const auto [known, is_new] = known_.try_emplace(deliveries, Loss::nothing);
  if (!is_new) return known->second;
  const std::unique_ptr<Run> spoiled = trial_.run(Way::simulated, deliveries);
  if (!opinion_of_output(trial_, *spoiled).is_right()) {
    known->second = Loss::the_answer;
  } else if (is_less_right(spoiled->outcome)) {
    known->second = Loss::some_evidence;
  }
  return known->second;
}

bool Dependence::is_less_right(const sandbox::Outcome& spoiled) const {
  const sandbox::Outcome& whole = run_.outcome;
  if (whole.succeeded() && (!spoiled.succeeded() || fails_a_check(whole.output, spoiled.output) ||
                            fails_a_check(whole.errors, spoiled.errors))) {
    return true;
  }
  // Each pass may print the answer.
  const AnswerRule& rule = trial_.rule();
  if (!rule.lines || !rule.checker.empty()) return false;
  const std::string& expected = model_answer(trial_).output;
  return count_right_lines(expected, spoiled.output, rule) <
         count_right_lines(expected, whole.output, rule);
}

}  // namespace overlab::cases
