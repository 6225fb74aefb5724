#pragma once

#include "app/staff/sheet/roster.h"

// Who is in which group. A download names a group, but not its members.
namespace overlab::sheet {

/// Fills in the students' groups from the roster's own column, if it has one.
void read_group_column(Roster& roster);

/// Replaces them with those of a second sheet, such as Canvas's export of a group set. Returns the
/// members there who are not clearly one student of the roster. Throws InputError.
std::vector<std::string> read_groups(const fs::path& path, Roster& roster,
                                     const std::string& encoding = "");

struct Group {
  std::string name;
  std::vector<const Student*> members;
};

/// Those that a download may call `name`. It drops punctuation, so "Team 1.1" and "Team 11" can
/// both be meant.
std::vector<Group> groups_called(const Roster& roster, std::string_view name);

/// Whether only the right encoding would tell if this is a group's name.
bool may_have_group(const Roster& roster, const std::string& name);

}  // namespace overlab::sheet
