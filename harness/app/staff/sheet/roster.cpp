#include "app/staff/sheet/roster.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "app/staff/sheet/groups.h"
#include "app/staff/sheet/moodle.h"
#include "app/staff/sheet/names.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::sheet {
namespace {

using Names = std::vector<std::string_view>;

// Best first: the first that a row fills is its id.
const Names id_headers{"ID",          "Canvas user ID", "SID",
                       "Username",    "User name",      "Student ID",
                       "User ID",     "ID number",      "Student number",
                       "SIS User ID", "SIS Login ID",   "Login",
                       "Login ID",    "NetID",          "GitHub username",
                       "Identifier",  "Email",          "Email address",
                       "Mail"};
const Names name_headers{"Name", "Full name", "Student name", "Student"};
const Names first_name_headers{"First name", "Given name", "First"};
const Names last_name_headers{"Last name", "Surname", "Family name", "Last"};
const Names canvas_identity{"Student",     "LastName",     "FirstName",      "ID",
                            "SIS User ID", "SIS Login ID", "Integration ID", "Root Account",
                            "Section"};

std::vector<std::size_t> columns_named(const Table& table, const Names& names) {
  std::vector<std::size_t> columns;
  for (std::string_view name : names) {
    const auto column = table.column({name});
    if (column && std::ranges::count(columns, *column) == 0) columns.push_back(*column);
  }
  return columns;
}

bool is_canvas(const Table& table) {
  const auto name = table.column({"Student", "LastName"});
  const auto holds_points = [&](const Row& row) {
    return squash(row.cells[*name]) == "pointspossible";
  };
  return name && table.column({"ID"}) &&
         (table.column({"Section", "SIS User ID", "SIS Login ID"}) ||
          std::ranges::any_of(table.rows, holds_points));
}

bool is_roster(const Table& table) {
  return table.column(id_headers) || table.column(name_headers) ||
         table.column(last_name_headers) || moodle_identifier(table);
}

/// Where a roster keeps what.
struct Columns {
  std::vector<std::size_t> ids;
  std::vector<std::size_t> name;
};

/// After the participant come the name and the address, except under blind marking: there the
/// status does, which repeats, and then the grade and its maximum.
Columns translated_moodle_columns(const Table& table, std::size_t identifier) {
  const Cells& first = table.rows[0].cells;
  const auto is_number = [&](std::size_t i) { return i < first.size() && parse_number(first[i]); };
  std::set<std::string> seconds;
  bool addresses = false;
  for (const Row& row : table.rows) {
    seconds.insert(row.cells.at(identifier + 1));
    addresses |= row.cells.at(identifier + 2).find('@') != std::string::npos;
  }
  if (addresses) return {{identifier, identifier + 2}, {identifier + 1}};
  if (is_number(identifier + 3) && !is_number(identifier + 4) && seconds.size() < table.rows.size())
    return {{identifier}, {}};
  return {{identifier}, {identifier + 1}};
}

Columns columns_of(const Roster& roster) {
  const Table& table = roster.table;
  Columns columns{.ids = columns_named(table, id_headers)};
  const auto first = table.column(first_name_headers);
  const auto last = table.column(last_name_headers);
  const auto whole = table.column(name_headers);
  if (first && last) {
    columns.name = {*first, *last};
  } else if (whole || last) {
    columns.name = {whole ? *whole : *last};
  }
  const auto student = table.column({"Student"});
  if (student && std::ranges::count(columns.name, *student) == 0) {
    columns.ids.insert(columns.ids.begin(), *student);
  }
  if (roster.kind == Roster::Kind::moodle) {
    const std::size_t identifier = *moodle_identifier(table);
    std::erase(columns.ids, identifier);
    columns.ids.insert(columns.ids.begin(), identifier);
    if (!table.column({"Identifier"})) columns = translated_moodle_columns(table, identifier);
  }
  return columns;
}

Student student_in(const Roster& roster, const Columns& columns, std::size_t index) {
  const Row& row = roster.table.rows[index];
  Student student{.rows = {index}};
  for (std::size_t column : columns.name) student.name += ' ' + row.cells.at(column);
  std::ranges::replace_if(
      student.name, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  student.name = std::string(trim(student.name));
  student.name_keys = spellings(student.name);

  for (std::size_t column : columns.ids) {
    std::string id = row.cells.at(column);
    const bool main = column == columns.ids[0];
    if (main && roster.kind == Roster::Kind::moodle) id = participant_number(narrow(id));
    if (main && roster.kind != Roster::Kind::plain && id.empty()) return student;
    if (id.empty()) continue;
    if (student.id.empty() && to_lower(id).find("e+") != id.npos && parse_number(id)) {
      roster.table.refuse(
          row, fmt::format("a spreadsheet has rounded the id {}; download the sheet again", id));
    }
    if (student.id.empty()) student.id = roster.kind == Roster::Kind::plain ? id : id_key(id);
    student.keys.push_back(id_key(id));
    if (contains(id, "@")) student.keys.push_back(id_key(id.substr(0, id.find('@'))));
  }
  if (roster.kind == Roster::Kind::moodle)  // "Participant 7", for where 7 is a group's id too
    student.keys.push_back(id_key(row.cells.at(columns.ids[0])));
  if (columns.ids.empty()) {
    student.id = student.name;
    student.keys = {id_key(student.id)};
  }
  if (roster.kind == Roster::Kind::moodle)
    student.late = contains(roster.table.cell(row, "Status"), " late");
  return student;
}

std::vector<const Student*> having(const Roster& roster, std::vector<std::string> Student::*keys,
                                   const std::string& key) {
  std::vector<const Student*> found;
  for (const Student& student : roster.students) {
    if (std::ranges::count(student.*keys, key) > 0) found.push_back(&student);
  }
  return found;
}

}  // namespace

std::vector<const Student*> Roster::with_key(std::string_view id) const {
  return having(*this, &Student::keys, id_key(id));
}

std::vector<const Student*> Roster::with_id(std::string_view id) const {
  std::vector<const Student*> found = with_key(id);
  const auto has_other_id = [&](const Student* student) { return student->keys[0] != id_key(id); };
  if (!std::ranges::all_of(found, has_other_id)) std::erase_if(found, has_other_id);
  return found;
}

std::vector<const Student*> Roster::with_name(std::string_view name) const {
  return having(*this, &Student::name_keys, name_key(name));
}

bool Roster::may_have_name(const std::string& name) const {
  if (!table.unread && !has_unread(name)) return false;
  return std::ranges::any_of(
      students, [&](const Student& student) { return may_be_same_unread(student.name, name); });
}

Roster read_roster(const fs::path& path, const std::string& encoding) {
  Roster roster{.table = read_table(path, is_roster, encoding)};
  const Table& table = roster.table;
  if (table.header.empty()) {
    throw InputError(
        "{} is not a roster: no row is a header with a column such as ID, Username, Email or Name. "
        "Use Canvas's gradebook export, Moodle's grading worksheet, or a CSV that starts `id,name`",
        table.origin);
  }
  if (is_canvas(table)) {
    roster.kind = Roster::Kind::canvas;
  } else if (moodle_identifier(table)) {
    roster.kind = Roster::Kind::moodle;
  }
  const Columns columns = columns_of(roster);
  roster.identity = columns.ids;
  roster.identity.insert(roster.identity.end(), columns.name.begin(), columns.name.end());
  if (roster.kind == Roster::Kind::canvas) roster.identity = columns_named(table, canvas_identity);
  std::ranges::sort(roster.identity);

  std::map<std::string, std::size_t> seen;
  for (std::size_t index = 0; index < table.rows.size(); ++index) {
    const Row& row = table.rows[index];
    if (row.cells.size() > table.header.size()) {
      table.refuse(
          row,
          fmt::format(
              "this row has {} cells and the header {}; put quotes round a name that holds '{}'",
              row.cells.size(), table.header.size(), table.separator));
    }
    Student student = student_in(roster, columns, index);
    const std::string label = squash(student.name);
    const bool alone = std::ranges::count(row.cells, "") + 1 == std::ssize(row.cells);
    if (student.id.empty()) {
      // Canvas puts its points, which may be translated, in the first named row with no ID.
      const bool may_be_points =
          roster.kind == Roster::Kind::canvas && !label.empty() &&
          (label == "pointspossible" || (seen.empty() && !roster.points_row && !alone));
      if (may_be_points) {
        roster.points_row = index;
      } else if (!label.empty() && !alone && !label.starts_with("total")) {
        table.refuse(row, fmt::format("{} has no id", student.name));
      }
      continue;
    }
    const bool like_an_id = !squash(student.id).empty() && !contains(student.id, " ");
    if (alone && table.header.size() > 1 && (!like_an_id || roster.kind == Roster::Kind::moodle))
      continue;  // a note below the table
    if (table.unread && !columns.ids.empty() && has_unread(student.id))
      table.refuse(row, not_utf8("this id"));
    const auto [earlier, is_new] = seen.emplace(student.keys[0], roster.students.size());
    if (is_new) {
      roster.students.push_back(std::move(student));
    } else if (Student& other = roster.students[earlier->second]; other.name == student.name) {
      other.rows.push_back(index);
    } else {
      table.refuse(row, fmt::format("{} has the id {}, as {} does on line {}", student.name,
                                    student.id, other.name, table.rows[other.rows[0]].line));
    }
  }
  if (roster.students.empty()) throw InputError("{} lists no students", table.origin);
  read_group_column(roster);
  return roster;
}

}  // namespace overlab::sheet
