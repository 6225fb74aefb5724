#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "judge/course/rubric.h"

namespace overlab {

/// The name of a student's answers, beside the solution, and of the key, beside the reference.
inline constexpr std::string_view answers_file = "answers.yaml";

/// What a student wrote, by question id. Questions left blank are not in it.
using Answers = std::map<std::string, std::string>;

struct KeyEntry {
  std::string answer;    ///< a number, or the letters of the right choices
  double tolerance = 0;  ///< how far a number may be off
  std::string why;
};

using AnswerKey = std::map<std::string, KeyEntry>;

/// Never throws: a slip on one line must not cost the answers on the others. A key reads as the
/// right answers.
Answers parse_answers(std::string_view bytes);

/// The answers beside a solution, if there is such a file.
std::optional<Answers> answers_beside(const fs::path& solution);

/// Throws InputError unless the key answers exactly the rubric's questions.
AnswerKey parse_answer_key(std::string_view text, const std::string& origin, const Rubric& rubric);

/// Forgives case, spacing, brackets, a unit, a decimal comma, and a choice written out.
bool is_right(const Question& question, const KeyEntry& key, std::string_view given);

/// The file that a student fills in: each question as a comment above an empty answer.
std::string blank_answers(const Rubric& rubric);

}  // namespace overlab
