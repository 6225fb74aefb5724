#pragma once

#include <string_view>

#include "base/files.h"

// Where overlab's own files are. A built tree and an installed one are laid out alike, and both
// are found from the running program, so either can be moved.
namespace overlab::layout {

std::string_view version();

/// Holds bin/, lib/overlab/ and share/overlab/.
fs::path root();
/// The runners, the tracing library and the prebuilt drivers.
fs::path lib_dir();
/// The stock course, and the headers that drivers include.
fs::path share_dir();
/// $OVERLAB_CACHE, or the user's cache folder. It may not exist yet.
fs::path cache_dir();

}  // namespace overlab::layout
