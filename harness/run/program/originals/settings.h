#pragma once

// A program may run several times, and each run must find the files that the first one found. So a
// library is preloaded into every run. In the first it lets all changes happen, but keeps the
// original of each file that is about to change, or notes that there was none. A later run gets a
// copy of that folder, and works on the files there in place of the real ones.
namespace overlab::program::originals {

inline constexpr const char* library = "liboverlab-originals.so";

/// The folder, whose parent is overlab's own and is left alone.
inline constexpr const char* folder_variable = "OVERLAB_ORIGINALS";
/// Set in the later runs.
inline constexpr const char* rerun_variable = "OVERLAB_ORIGINALS_RERUN";

}  // namespace overlab::program::originals
