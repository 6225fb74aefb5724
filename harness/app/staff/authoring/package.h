#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/files.h"

namespace overlab::authoring {

/// A built overlab that can go to other machines: what `./run package` makes.
class Package {
 public:
  /// Takes the archive, or the folder that it was unpacked into. Throws InputError.
  explicit Package(const fs::path& path);

  /// The package that is running, or the one that `./run package` left beside this build, if it
  /// was made from the same source.
  static std::optional<Package> at_hand();

  const fs::path& origin() const { return origin_; }

  /// Writes a .tar.gz of the program alone, with no course and so no answers.
  void write_for_students(const fs::path& archive) const;

 private:
  fs::path origin_;
  std::unique_ptr<TempDir> unpacked_;
  fs::path root_;  ///< holds bin/overlab
};

}  // namespace overlab::authoring
