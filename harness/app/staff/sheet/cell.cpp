#include "app/staff/sheet/cell.h"

#include <algorithm>
#include <cmath>

namespace overlab::sheet {
namespace {

/// Where a student has several rows, the later of these counts.
enum class Holds : std::uint8_t { nothing, our_grade, their_grade, excuse };

bool shows(const std::string& cell, double grade, int decimals) {
  const std::optional<double> points = points_in_cell(cell);
  const double scale = std::pow(10, decimals);
  return points && std::abs(*points - std::round(grade * scale + 1e-6) / scale) < 1e-6;
}

Holds content_of(const std::string& cell, const std::vector<double>& written, int decimals) {
  const std::string word = squash(cell);
  if (word == "ex" || word == "excused" || word == "exempt") return Holds::excuse;
  if (cell.empty() || cell == "-" || word == "needsgrading" || word == "inprogress")
    return Holds::nothing;
  const auto is_shown = [&](double grade) { return shows(cell, grade, decimals); };
  return std::ranges::any_of(written, is_shown) ? Holds::our_grade : Holds::their_grade;
}

/// Once the gradebook has one of our grades, an older one can come back only by a person's hand.
void forget_older(std::vector<double>& written, const std::string& cell, int decimals) {
  const auto shown =
      std::ranges::find_if(written, [&](double grade) { return shows(cell, grade, decimals); });
  written.erase(written.begin(), shown);
}

}  // namespace

CellFate fate_of_cell(const Cells& exported, std::optional<double> grade,
                      std::vector<double>& written, const CellRules& rules) {
  using Action = CellFate::Action;
  using News = CellFate::News;
  const auto content = [&](const std::string& cell) {
    return content_of(cell, written, rules.decimals);
  };
  const std::string& cell = *std::ranges::max_element(exported, {}, content);
  const Holds holds = content(cell);
  const bool rows_differ = std::ranges::any_of(exported, [&](const std::string& other) {
    return content(other) == Holds::their_grade && points_in_cell(other) != points_in_cell(cell);
  });
  const bool agrees = grade && !rows_differ && shows(cell, *grade, rules.decimals);
  if (holds == Holds::our_grade) forget_older(written, cell, rules.decimals);

  if (holds == Holds::excuse) return {Action::copy, News::kept, cell};
  if (holds == Holds::their_grade && !(grade && rules.replace))
    return {rows_differ ? Action::leave_out : Action::copy, agrees ? News::none : News::kept, cell};
  if (grade) {
    if (written.empty() || written.back() != *grade) written.push_back(*grade);
    return {Action::write, holds == Holds::nothing || agrees ? News::none : News::replaced, cell};
  }
  if (written.empty()) return {Action::copy, News::none, cell};
  // The export may be older than the last upload.
  const bool is_latest = points_in_cell(cell) == written.back();
  return {is_latest ? Action::copy : Action::leave_out, News::outlived, cell};
}

std::string ungrouped(std::string_view cell) {
  std::string number = narrow(cell);
  const std::size_t group = number.find_first_of(",. '");
  const std::size_t point = number.find_last_of(",.");
  if (point != number.npos && point == group + 4 && number[group] != number[point])
    number.erase(group, 1);
  return number;
}

std::optional<double> points_in_cell(std::string_view cell) {
  // After a second attempt, Blackboard shows the first one's grade as "Needs Grading(8.00)".
  if (const std::size_t open = cell.find('('); open != cell.npos && cell.ends_with(')'))
    cell = cell.substr(open + 1, cell.size() - open - 2);
  return parse_number(ungrouped(cell));
}

}  // namespace overlab::sheet
