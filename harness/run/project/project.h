#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "run/project/arguments.h"

namespace overlab::project {

/// The source of one whole program, and how it is to be built.
struct Project {
  enum class Kind { files, make, cmake };

  Kind kind = Kind::files;
  /// As the user spelled them: the files to compile, or else the one Makefile or CMakeLists.txt.
  std::vector<fs::path> files;
  Words nvcc_flags;
  std::string target;  ///< of a folder; empty for its default

  /// Of a Makefile or a CMakeLists.txt: absolute, and with no links.
  fs::path folder() const;
  /// What a report calls it: "vecadd.cu", or the folder's name.
  std::string title() const;
};

/// Makes sense of the command line. `nvcc_flags` are split as a shell would. Throws InputError.
Project find_project(const Words& paths, const std::string& nvcc_flags, const std::string& target);

bool is_source_name(const fs::path& file);
/// A Makefile, a CMakeLists.txt, or a part of one.
bool is_recipe_name(const fs::path& file);
/// A source, a header or a recipe.
bool is_code_name(const fs::path& file);

/// Whether the file is a Linux program, which a shared library is not, whatever its mode.
bool is_linked(const fs::path& file);
/// The same, and we may run it.
bool is_program(const fs::path& file);
/// Whether a compiler, a linker or an archiver made the file.
bool is_compiled(const fs::path& file);

}  // namespace overlab::project
