#pragma once

#include <utility>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"

namespace overlab::sandbox {

/// Takes rights to files away from other users, as chmod does, and gives them back when it goes.
/// Its functions throw MachineError.
class ClosedFiles {
 public:
  /// Waits until the machine has no other, which would open the files again too soon.
  ClosedFiles();
  ClosedFiles(const ClosedFiles&) = delete;
  ~ClosedFiles();

  /// Takes all rights to what is in `secrets`, apart from the paths in `needed`, and protects both.
  void close(const std::vector<fs::path>& secrets, const std::vector<fs::path>& needed);

  /// Takes the right to write `path`, or to put something else in its place.
  void protect(const fs::path& path);

 private:
  void take_away(const fs::path& path, fs::perms rights);

  Descriptor lock_;
  std::vector<std::pair<fs::path, fs::perms>> taken_;
};

}  // namespace overlab::sandbox
