#include "run/cases/dependence.h"

#include "run/cases/answer.h"
#include "run/cases/comparison.h"
#include "run/cases/model_answer.h"

namespace overlab::cases {

bool Dependence::is_on(const std::set<Id>& deliveries) {
  const auto [known, is_new] = known_.try_emplace(deliveries);
  if (is_new) known->second = is_less_right(*trial_.run(Way::simulated, deliveries));
  return known->second;
}

bool Dependence::is_less_right(const Run& spoiled) const {
  const sandbox::Outcome& before = run_.outcome;
  const sandbox::Outcome& after = spoiled.outcome;
  if (before.succeeded() && !after.succeeded()) return true;
  if (!opinion_of_output(trial_, spoiled).is_right()) return true;
  const AnswerRule& rule = trial_.rule();
  if (!rule.lines) return false;
  // A program's own check may complain in words that the checker does not know.
  if (!rule.checker.empty()) {
    return before.succeeded() && (has_new_words(before.output, after.output) ||
                                  has_new_words(before.errors, after.errors));
  }
  // Each pass may print the answer.
  const std::string& expected = model_answer(trial_).output;
  return count_right_lines(expected, after.output, rule) <
         count_right_lines(expected, before.output, rule);
}

}  // namespace overlab::cases
