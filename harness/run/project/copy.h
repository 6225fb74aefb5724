#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sandbox/isolation.h"
#include "run/project/build.h"

// Builds a project that is given by its files' contents. The build sees nothing else of the folder
// that they came from, and the same contents are built once, wherever they lay.
namespace overlab::project {

/// The files are compiled below a folder of this name.
inline constexpr std::string_view copy_folder = "overlab-copy";

struct Copy {
  std::map<std::string, std::string> files;  ///< by a relative path without ".."
  /// Sources of other programs. A compiler that is given one ends at once, and makes nothing.
  Words skipped;
  /// Each is a compiler's flag, such as -I, and the folder of the copy that it is given.
  std::vector<std::pair<std::string, std::string>> include_folders;
  /// With one, the build is sandboxed. Only `hidden` need be set.
  std::optional<sandbox::Isolation> isolation;
  fs::path cache;
  bool for_a_debugger = false;  ///< else it has only lines, which compile sooner
  /// What messages call one of `files`; empty if it is not the user's.
  std::function<std::string(const std::string&)> shown_name;
};

struct BuiltCopy {
  /// It has a program if exactly one was made, even where another part of a recipe failed.
  Build build;
  Words programs;  ///< all that were made, as --target would name them
  Words read;      ///< those of the files that were opened
};

/// The project's paths are those of the copy. A failure is cached too, unless it is the machine's.
/// `gpu` is as in BuildOptions. Throws MachineError.
BuiltCopy build_copy(const Project& project, const Copy& copy, int gpu);

/// The path in its copy of a file that a build or a program's line information names; else empty.
std::string path_in_copy(const fs::path& compiled);

}  // namespace overlab::project
