#include "app/staff/sheet/moodle.h"

#include <algorithm>

namespace overlab::sheet {
namespace {

/// "Last modified (submission)" and "Last modified (grade)", in any language.
bool is_bracketed(const std::string& title) {
  return (title.ends_with(')') || title.ends_with("）")) &&
         participant_number(title.substr(0, title.size() - 1)).empty();
}

/// Feedback follows "Last modified (grade)".
std::vector<std::size_t> all_but_feedback(const Table& table, std::size_t grade) {
  std::size_t end = table.header.size();
  for (std::size_t i = grade + 1; i < table.header.size(); ++i) {
    if (is_bracketed(table.header[i])) end = i + 1;
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < end; ++i) {
    if (!table.header[i].empty() && i != table.column({"Feedback comments"})) columns.push_back(i);
  }
  return columns;
}

}  // namespace

std::string participant_number(const std::string& cell) {
  const std::size_t last_letter = cell.find_last_not_of("0123456789");
  return last_letter == cell.npos ? "" : cell.substr(last_letter + 1);
}

std::optional<std::size_t> moodle_identifier(const Table& table) {
  if (table.column({"Grade"}) && table.column({"Identifier"})) return table.column({"Identifier"});
  if (table.rows.empty() || table.header.size() < 4 ||
      std::ranges::none_of(table.header, is_bracketed)) {
    return std::nullopt;
  }
  const std::size_t first =
      std::ranges::find_if_not(table.header, &std::string::empty) - table.header.begin();
  const std::string& cell = table.rows[0].cells[first];
  const std::size_t word = cell.size() - participant_number(cell).size();
  constexpr std::size_t shortest_word = 6;  // so that ids such as "s123" are not taken for them
  if (word < shortest_word || word == cell.size() || (cell[0] >= 'a' && cell[0] <= 'z'))
    return std::nullopt;
  return first;
}

MoodleColumns moodle_columns(const Roster& roster) {
  const Table& table = roster.table;
  const Cells& first = table.rows[roster.students[0].rows[0]].cells;
  MoodleColumns columns{table.column({"Grade"}), table.column({"Maximum Grade"})};
  // In another language: the maximum is the last column with one number all the way down, and the
  // grade stands before it.
  for (std::size_t i = table.header.size() - 1; !columns.grade && i > 1; --i) {
    const auto same = [&](const Student& student) {
      return table.rows[student.rows[0]].cells[i] == first[i];
    };
    if (parse_number(first[i]) && std::ranges::all_of(roster.students, same)) columns = {i - 1, i};
  }
  if (columns.grade) columns.to_upload = all_but_feedback(table, *columns.grade);
  return columns;
}

}  // namespace overlab::sheet
