#pragma once

#include <string>
#include <string_view>

#include "judge/course/program_rubric.h"

// Holds what a program printed or wrote against the instructor's solution. A comparison says what
// differs, and returns nothing if the two agree.
namespace overlab::cases {

/// The expected lines that the rule picks must appear in order, among any others. Letter case,
/// spaces and punctuation do not matter, and lines that give a time or a rate are left out.
std::string compare_lines(std::string_view expected, std::string_view actual,
                          const AnswerRule& rule);

/// How often the first few of those lines appear, in any order.
std::size_t count_right_lines(std::string_view expected, std::string_view actual,
                              const AnswerRule& rule);

/// Whether the second output has a word that the first lacks, outside the lines that give a time.
bool has_new_words(std::string_view before, std::string_view after);

/// As numbers if the rule names their type, word by word if the expected file is text, and else
/// byte by byte.
std::string compare_file(const std::string& name, std::string_view expected,
                         std::string_view actual, const AnswerRule& rule);

}  // namespace overlab::cases
