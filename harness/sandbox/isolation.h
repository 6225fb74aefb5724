#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace overlab::sandbox {

/// What a program inside bubblewrap can see. It always has its own file, the system's programs,
/// libraries and headers, /usr/local/cuda*, and an empty /tmp. It has no network and sees no other
/// process. Paths are the same inside as outside; those that do not exist are ignored.
struct Isolation {
  std::vector<fs::path> readable;
  std::vector<fs::path> writable;
  /// Kept out of sight even where they lie inside something visible; the deeper path decides. The
  /// user's home, the cache and the stock course are always among them.
  std::vector<fs::path> hidden;
  /// Adds the GPU's device files and the driver's libraries.
  bool gpu = false;
};

/// Starts a trial sandbox. Empty if that works; otherwise why not, and what to do about it.
std::string isolation_problem();

}  // namespace overlab::sandbox
