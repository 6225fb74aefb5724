#include "run/cases/comparison.h"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "base/text.h"

namespace overlab::cases {
namespace {

constexpr const char* time_or_rate =
    "[0-9] *(ns|us|µs|ms|s|[mu]?secs?|(milli|micro|nano)?seconds?|[kmgt]i?b/s(ec)?|[mgt]flop/?s?)"
    "([^a-z]|$)|(^|[^a-z])(time|elapsed|bandwidth|throughput|speed-?up)[^0-9]*[0-9]";
constexpr const char* words_of_a_check =
    "pass|succe|correct|wrong|error|match|equal|verif|valid|fail|\\b(ok|diff|differs?|difference)"
    "\\b";
constexpr double small_error = 1e-2;
constexpr std::size_t longest_quote = 120;
/// Each is held against every line that a program prints.
constexpr std::size_t most_lines_counted = 8;

class Pattern {
 public:
  Pattern(const std::string& text, int flags) {
    regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB | flags);
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool finds(const std::string& line) const {
    return regexec(&compiled_, line.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

struct Word {
  std::string_view text;
  std::optional<double> number;
};

std::vector<Word> words_of(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; };
  std::vector<Word> words;
  while (!text.empty()) {
    double number = 0;
    const char* end = text.data() + 1;
    if (is_letter(text.front())) {
      end = std::find_if_not(text.data(), text.data() + text.size(), is_letter);
      words.push_back({{text.data(), end}});
    } else if (const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
               read.ptr != text.data()) {
      end = read.ptr;
      words.push_back({{text.data(), end}, number});
    }
    text.remove_prefix(end - text.data());
  }
  return words;
}

bool is_close(double expected, double actual, double tolerance) {
  return expected == actual || (std::isnan(expected) && std::isnan(actual)) ||
         std::abs(expected - actual) <= tolerance * std::max(std::abs(expected), 1.0);
}

/// A count must be exact.
bool agree(const Word& expected, const Word& actual, double tolerance) {
  if (!expected.number || !actual.number) return to_lower(expected.text) == to_lower(actual.text);
  const bool are_whole = all_digits(expected.text) && all_digits(actual.text);
  return is_close(*expected.number, *actual.number, are_whole ? 0 : tolerance);
}

std::string in_quotes(std::string_view line) {
  line = trim(line);
  return fmt::format("\"{}{}\"", line.substr(0, longest_quote),
                     line.size() > longest_quote ? "..." : "");
}

/// The same words, whatever its numbers.
bool looks_alike(const std::vector<Word>& one, const std::vector<Word>& other) {
  return std::ranges::equal(one, other, [](const Word& a, const Word& b) {
    return (a.number && b.number) || agree(a, b, 0);
  });
}

bool gives_a_time(const std::string& text) {
  static const Pattern timing(time_or_rate, REG_ICASE);
  return timing.finds(text);
}

std::vector<std::string> lines_that_matter(std::string_view output, const AnswerRule& rule) {
  const Pattern picked(rule.lines.value_or(""), 0);
  std::vector<std::string> lines = split(output, '\n');
  std::erase_if(lines, [&](const std::string& line) {
    return words_of(line).empty() || !picked.finds(line) || gives_a_time(line);
  });
  return lines;
}

/// As "PASSED" or "0 of 100 differ" is, and "mismatch at 7" is not.
bool is_a_pass(const std::string& line) {
  if (!tells_of_a_check(line)) return false;
  std::vector<Word> numbers = words_of(line);
  std::erase_if(numbers, [](const Word& word) { return !word.number; });
  const auto is_small = [](const Word& word) { return std::abs(*word.number) < small_error; };
  return numbers.empty() || (numbers.size() <= 2 && std::ranges::any_of(numbers, is_small));
}

/// Whether the line has these words, and after them a time at most.
bool says(const std::string& line, const std::vector<Word>& wanted, const AnswerRule& rule) {
  const std::vector<Word> words = words_of(line);
  const auto [missing, rest] = std::ranges::mismatch(
      wanted, words, [&](const Word& a, const Word& b) { return agree(a, b, rule.tolerance); });
  return missing == wanted.end() &&
         (rest == words.end() || gives_a_time(line.substr(rest->text.data() - line.data())));
}

template <class Number>
std::string compare_numbers(const std::string& name, std::string_view expected,
                            std::string_view actual, double tolerance) {
  for (std::size_t at = 0; at + sizeof(Number) <= expected.size(); at += sizeof(Number)) {
    Number wanted = 0;
    Number got = 0;
    std::memcpy(&wanted, &expected[at], sizeof wanted);
    std::memcpy(&got, &actual[at], sizeof got);
    if (is_close(wanted, got, tolerance)) continue;
    return fmt::format("element {} of {} is {}, and should be {}", at / sizeof got, name, got,
                       wanted);
  }
  return "";
}

std::string compare_words(const std::string& name, std::string_view expected,
                          std::string_view actual, double tolerance) {
  const std::vector<Word> wanted = words_of(expected);
  const std::vector<Word> got = words_of(actual);
  for (std::size_t at = 0; at < std::min(wanted.size(), got.size()); ++at) {
    if (agree(wanted[at], got[at], tolerance)) continue;
    return fmt::format("line {} of {} has {}, and should have {}",
                       std::count(actual.data(), got[at].text.data(), '\n') + 1, name,
                       in_quotes(got[at].text), in_quotes(wanted[at].text));
  }
  if (wanted.size() == got.size()) return "";
  return fmt::format("{} has {}, and should have {}", name, count_of(got.size(), "value"),
                     wanted.size());
}

}  // namespace

std::string compare_lines(std::string_view expected, std::string_view actual,
                          const AnswerRule& rule) {
  const std::vector<std::string> lines = split(actual, '\n');
  auto next = lines.begin();
  for (const std::string& line : lines_that_matter(expected, rule)) {
    const std::vector<Word> wanted = words_of(line);
    const auto found = std::find_if(
        next, lines.end(), [&](const std::string& other) { return says(other, wanted, rule); });
    if (found != lines.end()) {
      next = found + 1;
      continue;
    }
    const auto alike = std::find_if(next, lines.end(), [&](const std::string& other) {
      return looks_alike(wanted, words_of(other));
    });
    if (alike == lines.end()) return "the program does not print " + in_quotes(line);
    return fmt::format("the program prints {}, and should print {}", in_quotes(*alike),
                       in_quotes(line));
  }
  return "";
}

std::size_t count_right_lines(std::string_view expected, std::string_view actual,
                              const AnswerRule& rule) {
  std::vector<std::string> wanted = lines_that_matter(expected, rule);
  wanted.resize(std::min(wanted.size(), most_lines_counted));
  const std::vector<std::string> lines = split(actual, '\n');
  std::size_t count = 0;
  for (const std::string& line : wanted) {
    const std::vector<Word> words = words_of(line);
    count += std::ranges::count_if(lines,
                                   [&](const std::string& one) { return says(one, words, rule); });
  }
  return count;
}

bool tells_of_a_check(const std::string& line) {
  static const Pattern words(words_of_a_check, REG_ICASE);
  return words.finds(line);
}

bool fails_a_check(std::string_view before, std::string_view after) {
  const std::vector<std::string> lines = lines_that_matter(after, {});
  std::multiset<std::string_view> printed(lines.begin(), lines.end());
  for (const std::string& line : lines_that_matter(before, {})) {
    if (is_a_pass(line) && !printed.extract(line)) return true;
  }
  std::set<std::string_view> known;
  for (const Word& word : words_of(before)) known.insert(word.text);
  const auto is_new = [&](const Word& word) { return !word.number && !known.contains(word.text); };
  return std::ranges::any_of(
      lines, [&](const std::string& line) { return std::ranges::any_of(words_of(line), is_new); });
}

std::string compare_file(const std::string& name, std::string_view expected,
                         std::string_view actual, const AnswerRule& rule) {
  const bool is_text = expected.find('\0') == expected.npos && valid_utf8(expected) == expected;
  if (rule.element.empty() && is_text) return compare_words(name, expected, actual, rule.tolerance);
  if (expected.size() != actual.size()) {
    return fmt::format("{} has {}, and should have {}", name, count_of(actual.size(), "byte"),
                       expected.size());
  }
  if (rule.element == "float")
    return compare_numbers<float>(name, expected, actual, rule.tolerance);
  if (!rule.element.empty()) return compare_numbers<double>(name, expected, actual, rule.tolerance);
  return compare_numbers<unsigned char>(name, expected, actual, 0);
}

}  // namespace overlab::cases
