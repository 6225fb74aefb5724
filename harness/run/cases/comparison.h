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

/// As "Test passed" or "0 of 100 are wrong" does.
bool tells_of_a_check(const std::string& line);

/// Whether the second output lacks a check that passed in the first, or has words of its own, as a
/// complaint does.
bool fails_a_check(std::string_view before, std::string_view after);

/// As numbers if the rule names their type, word by word if the expected file is text, and else
/// byte by byte.
std::string compare_file(const std::string& name, std::string_view expected,
                         std::string_view actual, const AnswerRule& rule);

}  // namespace overlab::cases
