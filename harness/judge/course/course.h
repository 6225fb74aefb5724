#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "judge/course/lab.h"

namespace overlab {

/// A folder with labs/NN-name/ and rubric/NN-name.yaml, and for staff reference/ and assignments/.
class Course {
 public:
  /// The stock course when `dir` is empty. Throws InputError if the folder is not a course.
  explicit Course(const fs::path& dir = {});

  static fs::path stock_dir();

  const fs::path& dir() const { return dir_; }
  bool is_stock() const;
  /// In order of number.
  const std::vector<LabName>& labs() const { return labs_; }

  /// By name, number or folder name; null if there is none.
  const LabName* find(std::string_view word) const;
  /// The same, but throws InputError with the nearest name.
  const LabName& name_of(std::string_view word) const;
  /// Reads the lab's rubric and key, and throws InputError if either is faulty.
  Lab lab(std::string_view word) const;

  /// The lab that a folder is named after, as "some-lab" or "02-some-lab", or null.
  const LabName* lab_of_folder(const fs::path& folder) const;
  /// The lab of a solution with this text: by its own folder, else by its marker comment, else by
  /// a folder further up; or null. The folder comes first because students start one lab from a
  /// copy of the last, marker and all. `solution` need not exist.
  const LabName* infer(const fs::path& solution, std::string_view text) const;

 private:
  fs::path dir_;
  std::vector<LabName> labs_;
};

/// The name in a source's `// overlab: NAME` comment, in any encoding; empty if it has none.
std::string marked_lab(std::string_view bytes);

}  // namespace overlab
