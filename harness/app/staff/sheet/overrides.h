#pragma once

#include "app/staff/sheet/table.h"

namespace overlab::sheet {

/// One decision of the TA's: a row of overrides.csv.
struct Override {
  std::string student;
  std::string lab;
  std::string set;  ///< a word such as "score", or the id of a manual item; in lower case
  std::string value;
  std::string reason;
  std::string place;  ///< "overrides.csv:3"

  /// Throws InputError, naming the place.
  [[noreturn]] void refuse(std::string_view why) const;
};

inline constexpr std::string_view overrides_header = "student,lab,set,value,reason\n";

/// Checks the file's form, not what it names. Throws InputError.
std::vector<Override> read_overrides(const fs::path& path, const std::string& encoding = "");

}  // namespace overlab::sheet
