#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "app/staff/intake/archive.h"

// What a submission may hold, and what in it is worth reading. docs/isolation.md states the limits.
namespace overlab::intake {

inline constexpr std::uint64_t largest_source = 2 << 20;
inline constexpr std::uint64_t largest_archive = 64 << 20;
inline constexpr std::uint64_t most_bytes = 256 << 20;  ///< unpacked, in one submission
inline constexpr std::size_t most_files = 5000;
inline constexpr int deepest_nesting = 3;  ///< archives within archives, below the download

/// The note on a file past `largest_source`.
inline constexpr const char* too_large = "too large to be source";

/// The start of `path`, up to the part that makes it a tool's and not a person's work: .git,
/// __MACOSX, CMakeFiles, ._x. Empty if there is none.
std::string_view clutter_in(std::string_view path);

/// Absolute, or with a `..` in it.
bool escapes(std::string_view path);

/// "Solution.CU" and "solution.cu.txt" are ".cu"; "notes.txt" is ".txt".
std::string extension_of(std::string_view path);

/// The name without its extension or archive suffix.
std::string stem_of(std::string_view path);

/// The stem in lower case, without the "-1" or " (1)" that a second upload or download gains.
std::string original_stem(std::string_view path);

/// A .cu file, a notebook or an archive.
bool may_be_work(std::string_view path);

/// Whether `name` is `other` with a higher number: solution-2.cu to solution-1.cu or solution.cu.
bool is_later_copy(std::string_view name, std::string_view other);

/// An id as one safe file name. Different ids give different names.
std::string file_name_for(std::string_view id);

/// What one submission has used of its limits. Throws InputError, saying which it passed.
class Budget {
 public:
  /// Checks the entry's path and counts it. Returns why it is not to be read, or nothing if it is.
  /// A folder's links are merely not followed; an archive's must not lead out of it.
  std::string admit(const Entry& entry, bool archived);
  void spend(std::uint64_t bytes);

  static std::uint64_t size_limit(std::string_view path);

 private:
  std::uint64_t bytes_ = 0;
  std::size_t files_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace overlab::intake
