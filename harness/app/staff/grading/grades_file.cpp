#include "app/staff/grading/grades_file.h"

#include <fmt/core.h>

#include "app/staff/grading/journal.h"
#include "base/controls.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

std::string score_cell(const Row& row) {
  return row.judged() ? sheet::format_number(row.score) : "";
}

std::string note_cell(const Person& person, const Row& row) {
  std::vector<std::string> notes = row.notes;
  notes.insert(notes.end(), {person.doubt, person.caution});
  if (!person.group.empty()) notes.push_back("the work of " + person.group);
  std::erase(notes, "");
  return join(notes, "; ");
}

/// "40 -> 100"; empty if the grade is new, or the same.
std::string move_of(const GradeLine& before, const Row& row) {
  std::string from = before.score;
  std::string to = score_cell(row);
  // The same points out of another maximum are another grade.
  if (const std::string maximum = sheet::format_number(row.max_score);
      !to.empty() && from == to && row.score > 0 && maximum != before.max_score) {
    from += " of " + before.max_score;
    to += " of " + maximum;
  }
  if (from.empty() || from == to) return "";
  return fmt::format("{} -> {}", from, to.empty() ? to_string(row.standing) : to);
}

}  // namespace

std::string grades_csv(const Plan& plan, const ClassMarks& marks) {
  std::string csv = "student,name,lab,status,score,max_score,backend,findings,late,note\n";
  each_row(plan, marks, [&](const Person& person, const Lab& lab, const Row& row) {
    const std::string codes = join(row.errors, " ", [](Code code) { return to_string(code); });
    csv += sheet::csv_line({person.id, person.name, lab.name, std::string(to_string(row.standing)),
                            score_cell(row), sheet::format_number(row.max_score), row.backend,
                            codes, is_late(person) ? "late" : "", note_cell(person, row)});
  });
  return csv;
}

std::vector<GradeLine> read_grades(const fs::path& out) try {
  const sheet::Table table = sheet::read_table(out / file::grades, [](const sheet::Table& t) {
    return t.column({"student"}) && t.column({"lab"}) && t.column({"score"});
  });
  std::vector<GradeLine> lines;
  for (const sheet::Row& row : table.rows) {
    const auto cell = [&](std::string_view name) { return table.cell(row, name); };
    lines.push_back({cell("student"), cell("name"), cell("lab"), cell("status"), cell("score"),
                     cell("max_score")});
  }
  return lines;
} catch (const InputError&) {
  return {};
}

std::vector<std::string> moves_since_last(const fs::path& out, const Plan& plan,
                                          const ClassMarks& marks) {
  std::map<std::pair<std::string, std::string>, GradeLine> before;
  for (const GradeLine& line : read_grades(out)) before[{line.student, line.lab}] = line;
  std::vector<std::string> moves;
  each_row(plan, marks, [&](const Person& person, const Lab& lab, const Row& row) {
    const std::string move = move_of(before[{without_controls(person.id), lab.name}], row);
    if (move.empty()) return;
    moves.push_back(fmt::format("{}, {}: {}", name_and_id(person.name, person.id), lab.name, move));
  });
  return moves;
}

}  // namespace overlab::grading
