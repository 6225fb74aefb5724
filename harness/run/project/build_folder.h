#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"

namespace overlab::project {

/// Where one build of a project is made and kept. The builds of a project share a *shelf* in the
/// cache, which notes the latest one and what each file that it read held. A build is removed once
/// there is a later one and nobody holds it, so a program can be edited and run while it runs.
class BuildFolder {
 public:
  /// The latest build, if no file that it read has changed.
  static std::optional<BuildFolder> find(const fs::path& shelf);
  /// An empty one. Throws MachineError.
  static BuildFolder make(const fs::path& shelf);

  const fs::path& path() const { return path_; }

  /// Makes this the latest build, unless one of `inputs` changed while it was being made. They are
  /// files, paths where one was looked for in vain, and folders whose sources were listed.
  void keep(const std::vector<fs::path>& inputs) const;

 private:
  explicit BuildFolder(fs::path path);

  fs::path path_;
  Descriptor hold_;
};

}  // namespace overlab::project
