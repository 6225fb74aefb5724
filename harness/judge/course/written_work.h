#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/course/lab.h"

// A student's answers and write-up, read in the same way by `check`, `pack` and `grade`.
namespace overlab {

/// Answers under the ids that the rubric has.
struct MatchedAnswers {
  Answers answers;
  std::map<std::string, std::string> respelled;  ///< a mistyped key, and the id that it was read as
  std::vector<std::string> strays;               ///< keys that are no question's
};

/// A mistyped key counts if it can mean just one question, which no other key answers.
MatchedAnswers match_answers(const Answers& given, const Rubric& rubric);

/// `answers_beside`, matched to the lab's questions.
std::optional<Answers> answers_for(const Lab& lab, const fs::path& solution);

/// Whether `text` says anything that the blank `form` does not. Wrapping its lines anew, or
/// deleting some of it, is not writing.
bool is_written(std::string_view text, std::string_view form);

/// Whether `text`, handed in for the item, is more than the lab's blank form of it.
bool is_written(std::string_view text, const Lab& lab, const ManualItem& item);

}  // namespace overlab
