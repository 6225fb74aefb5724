#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::sheet {

/// By roster id, the grades that overlab has put in one column of a sheet to upload, oldest first.
/// Any of them may be the one that the TA uploaded.
using WrittenGrades = std::map<std::string, std::vector<double>>;

/// The same for each column that a results' folder has filled. It tells overlab's grades in a
/// gradebook from a person's.
class WrittenRecord {
 public:
  /// A damaged file reads as empty, so that no grade is taken for overlab's.
  static WrittenRecord load(const fs::path& path);
  void save(const fs::path& path) const;

  /// A column is the same one after it has gained an id, and after a new title if it has an id.
  WrittenGrades& column(const std::string& header);

 private:
  using Columns = std::map<std::string, WrittenGrades>;

  Columns columns_;
};

}  // namespace overlab::sheet
