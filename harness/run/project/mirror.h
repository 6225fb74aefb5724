#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::project {

/// A copy of a folder, in which a build may write what it likes. The folders above it are there
/// too, so that `../common/x.h` is found. They hold links to the real entries, and copies of those
/// that the recipe names as `../common`, since it may build in them as well.
class Mirror {
 public:
  /// `place` is a folder to make. `recipe` is the text of the Makefile or CMakeLists.txt. Throws
  /// InputError for a folder with far more files than a program has.
  Mirror(const fs::path& folder, const fs::path& place, const std::string& recipe);

  /// The copy of `folder`.
  const fs::path& folder() const { return folder_; }
  /// The real folders that were copied. A new source file in one may change the build.
  const std::vector<fs::path>& listed() const { return listed_; }

  /// Replaces each copy by a link to its original. From then on, a path that the build wrote into
  /// the program, its line information or a message leads to the user's own file.
  void dissolve();

 private:
  void copy_folder(const fs::path& from, const fs::path& to);
  void copy_entry(const fs::directory_entry& entry, const fs::path& to);

  struct Copy {
    fs::path original;
    fs::path path;
  };

  fs::path place_;
  fs::path folder_;
  std::vector<Copy> copies_;
  std::vector<fs::path> listed_;
  std::size_t entries_ = 0;
};

/// The name with each character that nvcc or make would pass on to a shell replaced.
std::string plain_name(std::string name);

}  // namespace overlab::project
