#include "app/staff/authoring/answer_rule.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <regex>

#include "base/text.h"
#include "run/cases/comparison.h"

namespace overlab::authoring {
namespace {

using Evidence = Proposal::Evidence;
using Lines = std::vector<std::string>;

/// A pattern is made from the start of a line, and only the first and last lines are looked at.
constexpr std::size_t longest_start = 60;
constexpr std::size_t most_lines = 200;
/// A larger one may be the program's very result, as a mean squared error is.
constexpr double largest_lone_error = 1e-3;

const std::regex& number_pattern() {
  static const std::regex number(R"([-+]?\d+\.?\d*([eE][-+]?\d+)?)");
  return number;
}

std::string form_of(const std::string& line) {
  const std::string form =
      std::regex_replace(line.substr(0, 4 * longest_start), number_pattern(), "...");
  return std::string(trim(form));
}

std::string pattern_of(const std::string& line) {
  static const std::regex special(R"([.^$*+?()\[\]{}|\\])");
  static const std::regex blanks(R"(\s+)");
  std::string start = form_of(line);
  if (start.size() > longest_start) start = start.substr(0, start.find(' ', longest_start / 2));
  std::string pattern = std::regex_replace(start, special, R"(\$&)");
  pattern = replace_all(pattern, R"(\.\.\.)", "[-+.0-9eE]+");
  return "^\\s*" + std::regex_replace(pattern, blanks, "\\s+");
}

Lines lines_to_look_at(const std::string& output) {
  Lines lines = split(output, '\n');
  if (lines.size() > most_lines)
    lines.erase(lines.begin() + most_lines / 2, lines.end() - most_lines / 2);
  // A line that nothing is compared with has no words, or gives a time.
  std::erase_if(lines,
                [](const std::string& line) { return cases::compare_lines(line, "", {}).empty(); });
  return lines;
}

bool has_lines(const std::string& pattern, const Produce& expected, const Produce& actual) {
  return cases::compare_lines(expected.output, actual.output, {.lines = pattern}).empty();
}

bool has_line_like(const std::string& line, const Produce& produce) {
  return std::ranges::count(lines_to_look_at(produce.output), form_of(line), form_of) > 0;
}

/// The last number of a line such as "Difference: 0.0005", if it has a fraction. Another right
/// program rounds another way.
std::optional<double> rounding_error_in(const std::string& line) {
  static const std::regex words(R"(\b(diff|difference|error|err|residual)\b)");
  const std::string start = to_lower(line.substr(0, 4 * longest_start));
  if (!std::regex_search(start, words)) return std::nullopt;
  std::string last;
  for (std::sregex_iterator found(start.begin(), start.end(), number_pattern()), end; found != end;
       ++found) {
    last = found->str();
  }
  if (last.find_first_of(".e") == std::string::npos) return std::nullopt;
  return std::abs(std::strtod(last.c_str(), nullptr));
}

/// What a line of the right output shows of the results.
Evidence evidence_in(const std::string& line, const std::vector<Observation>& cases,
                     const Observation& own) {
  const std::string pattern = pattern_of(line);
  const bool is_steady = std::ranges::all_of(
      cases, [&](const Observation& one) { return has_lines(pattern, one.first, one.again); });
  Evidence best = Evidence::nothing;
  for (const Produce& spoiled : own.spoiled) {
    if (has_lines(pattern, own.first, spoiled)) continue;
    // A line that is only missing may be anything that comes after a failed check.
    if (cases::tells_of_a_check(line) || rounding_error_in(line)) {
      best = std::min(best, Evidence::verdict);
    } else if (has_line_like(line, spoiled)) {
      best = Evidence::values;
    }
  }
  return is_steady || best == Evidence::nothing ? best : Evidence::chance;
}

template <class Number>
bool could_be_all(const std::string& bytes) {
  for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
    Number number = 0;
    std::memcpy(&number, &bytes[at], sizeof number);
    if (number != 0 && !(std::abs(number) > 1e-20 && std::abs(number) < 1e20)) return false;
  }
  return bytes.size() % sizeof(Number) == 0;
}

/// Empty for text, and for bytes that must be the same.
std::string element_of(const std::string& bytes) {
  if (!contains(bytes, std::string(1, '\0')) && valid_utf8(bytes) == bytes) return "";
  bool is_round = true;  // doubles that are whole numbers pass for floats too
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8)
    is_round &= bytes.compare(at, 4, "\0\0\0\0", 4) == 0;
  if (!is_round && could_be_all<float>(bytes)) return "float";
  return could_be_all<double>(bytes) ? "double" : "";
}

void add_files(Proposal& proposal, const std::vector<Observation>& cases) {
  for (const auto& [name, bytes] : cases[0].first.files) {
    const AnswerRule rule{.element = element_of(bytes)};
    const auto agrees = [&, file = name](const Produce& expected, const Produce& actual) {
      return expected.files.contains(file) && actual.files.contains(file) &&
             cases::compare_file(file, expected.files.at(file), actual.files.at(file), rule)
                 .empty();
    };
    const auto differs = [&](const Produce& spoiled) { return !agrees(cases[0].first, spoiled); };
    if (std::ranges::none_of(cases[0].spoiled, differs)) continue;
    if (!std::ranges::all_of(
            cases, [&](const Observation& one) { return agrees(one.first, one.again); })) {
      proposal.evidence = std::min(proposal.evidence, Evidence::chance);
    } else if (proposal.rule.files.empty() || proposal.rule.element == rule.element) {
      proposal.rule.files.push_back(name);
      proposal.rule.element = rule.element;
      proposal.evidence = Evidence::values;
    }
  }
}

/// The first line that only a spoiled run prints, up to its first number.
void add_complaint(Proposal& proposal, const std::vector<Observation>& cases) {
  for (const Produce& spoiled : cases[0].spoiled) {
    for (const std::string& line : lines_to_look_at(spoiled.output)) {
      const std::string form = form_of(line);
      const std::string start(trim(form.substr(0, form.find("..."))));
      const bool is_usual = std::ranges::any_of(
          cases, [&](const Observation& one) { return contains(one.first.output, start); });
      if (is_usual) continue;
      proposal.evidence = Evidence::complaint;
      proposal.complaint = pattern_of(start);
      proposal.forms = {start};
      return;
    }
  }
}

/// Of the lines that look like this one, in all cases.
double largest_rounding_error(const std::string& line, const std::vector<Observation>& cases) {
  double largest = 0;
  for (const Observation& one : cases) {
    for (const std::string& other : lines_to_look_at(one.first.output)) {
      if (form_of(other) != form_of(line)) continue;
      largest = std::max(largest, rounding_error_in(other).value_or(0));
    }
  }
  return largest;
}

/// A rounding error is left out beside the results themselves, and else may be ten times as large.
void require_lines(Proposal& proposal, const Lines& lines, const std::vector<Observation>& cases) {
  Lines patterns;
  for (const std::string& line : lines) {
    const double error = largest_rounding_error(line, cases);
    if (error > 0 && proposal.evidence == Evidence::values) continue;
    if (error < largest_lone_error)
      proposal.rule.tolerance = std::max(proposal.rule.tolerance, 10 * error);
    patterns.push_back(pattern_of(line));
    proposal.forms.push_back(form_of(line));
  }
  if (!patterns.empty()) proposal.rule.lines = join(patterns, "|");
}

}  // namespace

Proposal propose_answer(const std::vector<Observation>& cases) {
  Proposal proposal{.rule = {.tolerance = usual_tolerance}};
  add_files(proposal, cases);
  Lines patterns;
  Lines telling;
  for (const Observation& one : cases) {
    Lines tried = patterns;
    for (const std::string& line : lines_to_look_at(one.first.output)) {
      const std::string pattern = pattern_of(line);
      if (std::ranges::count(tried, pattern) > 0) continue;
      tried.push_back(pattern);
      const Evidence evidence = evidence_in(line, cases, one);
      proposal.evidence = std::min(proposal.evidence, evidence);
      if (evidence > Evidence::verdict) continue;
      patterns.push_back(pattern);
      telling.push_back(line);
    }
  }
  require_lines(proposal, telling, cases);
  proposal.rule.elementwise = cases[0].is_elementwise && proposal.evidence == Evidence::values &&
                              proposal.rule.files.empty();
  if (proposal.evidence > Evidence::verdict) add_complaint(proposal, cases);
  return proposal;
}

}  // namespace overlab::authoring
