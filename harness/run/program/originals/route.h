#pragma once

#include <array>
#include <climits>

namespace overlab::program::originals {

using Path = std::array<char, PATH_MAX>;

enum class Use {
  look,
  write,   ///< changes or makes the file, which a link may lead to
  rename,  ///< makes, removes or replaces the name itself
};

/// Keeps the file's original if it is about to change. Returns the path that the call is to use:
/// `path` itself, or one that has been written to `room`. `folder` is as openat takes it.
const char* route(int folder, const char* path, Use use, Path& room);

}  // namespace overlab::program::originals
