#include "app/staff/sheet/groups.h"

#include <algorithm>

#include "app/staff/sheet/moodle.h"
#include "app/staff/sheet/names.h"
#include "base/error.h"

namespace overlab::sheet {
namespace {

const std::vector<std::string_view> group_headers{"Group name", "Group", "Team name", "Team"};

/// A translated worksheet has the group just before the grade, or before the marker if it has one.
/// The other of the two holds no group's name, and so matches no download.
std::vector<std::size_t> group_columns(const Roster& roster) {
  if (const auto named = roster.table.column(group_headers)) return {*named};
  if (roster.kind != Roster::Kind::moodle || roster.table.column({"Grade"})) return {};
  const std::size_t grade = moodle_columns(roster).grade.value_or(0);
  std::vector<std::size_t> columns;
  for (std::size_t i = std::max<std::size_t>(grade, 2) - 2; i < grade; ++i) {
    if (std::ranges::count(roster.identity, i) == 0) columns.push_back(i);
  }
  return columns;
}

const Student* on_roster(const Student& member, const Roster& roster) {
  for (const std::string& key : member.keys) {
    const std::vector<const Student*> found = roster.with_id(key);
    if (found.size() == 1 && names_agree(found[0]->name, member.name)) return found[0];
  }
  const std::vector<const Student*> named = roster.with_name(member.name);
  return named.size() == 1 ? named[0] : nullptr;
}

}  // namespace

void read_group_column(Roster& roster) {
  roster.groups_origin = roster.table.origin;
  for (const std::size_t column : group_columns(roster)) {
    for (Student& student : roster.students) {
      for (const std::size_t row : student.rows) {
        const std::string& name = roster.table.rows[row].cells[column];
        if (!name.empty()) student.groups.insert(name);
      }
    }
  }
}

std::vector<std::string> read_groups(const fs::path& path, Roster& roster,
                                     const std::string& encoding) {
  const Roster sheet = read_roster(path, encoding);
  roster.groups_origin = sheet.table.origin;
  if (!sheet.table.column(group_headers)) {
    throw InputError(
        "{} has no column of groups. Use Canvas's export of the group set, or a CSV that starts "
        "`id,group`",
        path);
  }
  for (Student& student : roster.students) student.groups.clear();
  std::vector<std::string> unknown;
  for (const Student& member : sheet.students) {
    if (const Student* student = on_roster(member, roster)) {
      roster.students[student - roster.students.data()].groups = member.groups;
    } else if (!member.groups.empty()) {
      if (roster.may_have_name(member.name)) {
        throw InputError("a group's member can be matched only by name, and " +
                         not_utf8((sheet.table.unread ? sheet : roster).table.origin));
      }
      unknown.push_back(member.name.empty() ? member.id : member.name);
    }
  }
  return unknown;
}

std::vector<Group> groups_called(const Roster& roster, std::string_view name) {
  const std::string key = name_key(name);
  std::vector<Group> groups;
  for (const Student& student : roster.students) {
    for (const std::string& own : student.groups) {
      if (own != name && (key.empty() || name_key(own) != key)) continue;
      auto group = std::ranges::find(groups, own, &Group::name);
      if (group == groups.end()) group = groups.insert(group, {own});
      group->members.push_back(&student);
    }
  }
  return groups;
}

bool may_have_group(const Roster& roster, const std::string& name) {
  const auto may_be_it = [&](const std::string& group) { return may_be_same_unread(group, name); };
  return std::ranges::any_of(roster.students, [&](const Student& student) {
    return std::ranges::any_of(student.groups, may_be_it);
  });
}

}  // namespace overlab::sheet
