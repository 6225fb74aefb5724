#pragma once

#include <set>

#include "app/staff/sheet/table.h"

namespace overlab::sheet {

struct Student {
  std::string id;  ///< Canvas's ID, Moodle's participant number, or a plain roster's first id
  std::string name;
  std::vector<std::string> keys;  ///< the id, logins and e-mail addresses, as `id_key` gives them
  std::vector<std::string> name_keys;  ///< the name's spellings, as `name_key` gives them
  std::vector<std::size_t> rows;       ///< in the table; one for each section that they are in
  std::set<std::string> groups;
  bool late = false;  ///< by a Moodle sheet's status
};

/// The sheet that the TA downloaded, or any list of students with a header.
struct Roster {
  enum class Kind { canvas, moodle, plain };

  Kind kind = Kind::plain;
  Table table;
  std::vector<std::size_t> identity;      ///< the columns that say who a row is
  std::optional<std::size_t> points_row;  ///< Canvas's "Points Possible"
  std::vector<Student> students;
  std::string groups_origin;  ///< the file that says who is in which group

  /// Those known by this id, login or e-mail address.
  std::vector<const Student*> with_key(std::string_view id) const;
  /// The same, but one whose own id it is comes before any whose login it is.
  std::vector<const Student*> with_id(std::string_view id) const;
  /// Those with exactly this name, given name first or last.
  std::vector<const Student*> with_name(std::string_view name) const;
  /// Whether only the right encoding would tell if this is a student's name.
  bool may_have_name(const std::string& name) const;
};

/// Throws InputError, naming the line where there is one.
Roster read_roster(const fs::path& path, const std::string& encoding = "");

}  // namespace overlab::sheet
