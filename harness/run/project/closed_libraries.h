#pragma once

#include <string>
#include <string_view>

#include "base/files.h"

// NVIDIA's libraries whose kernels come without PTX, so that only a GPU can run them.
namespace overlab::project {

struct ClosedLibrary {
  std::string_view name;    ///< "cuBLAS"
  std::string_view prefix;  ///< of its functions, before a capital letter
  std::string_view file;    ///< what -l takes, and how its headers' names start
};

/// Null for any other function.
const ClosedLibrary* closed_library_of(std::string_view function);

/// The one that a header such as "cublas_v2.h" needs; else null.
const ClosedLibrary* closed_library_with(std::string_view header);

/// The one whose header, library or function a compiler's or linker's error says is missing.
const ClosedLibrary* closed_library_missed_by(std::string_view error);

/// The first that a file in the folder calls, and that function; null if none does.
std::pair<const ClosedLibrary*, std::string> closed_library_used_in(const fs::path& folder);

}  // namespace overlab::project
