#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "base/sandbox/isolation.h"
#include "base/sandbox/process.h"

// The files that a confined program sees, whichever way it is confined.
namespace overlab::sandbox {

enum class Access : std::uint8_t { read, write, none };  // of two for one path, the later decides

/// The access to a real path and to all below it, but for what a deeper region covers.
struct Region {
  fs::path path;
  Access access;
  // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the implied "<=> 0" for a pointer
  auto operator<=>(const Region&) const = default;
};

struct View {
  /// Each comes before those inside it, and differs from the one around it.
  std::vector<Region> regions;
  /// The real path of each visible one that was named through a link.
  std::map<fs::path, fs::path> links;

  Access access_to(const fs::path& path) const;
};

/// `programs` are visible too.
View view_for(const Isolation& isolation, const std::vector<fs::path>& programs);

/// The stock course, and a built tree's checkout. Both hold answer keys.
std::vector<fs::path> own_courses();

/// Whether `path` is `folder` or lies below it, by their spelling alone.
bool holds(const fs::path& folder, const fs::path& path);

/// The fewest files and folders that cover `top` and leave out `spared`. All are real paths.
std::vector<fs::path> all_but(const fs::path& top, const std::vector<fs::path>& spared);

std::vector<fs::path> entries_starting(const fs::path& folder, std::string_view start);

/// Empty if bubblewrap is not installed.
fs::path find_bwrap();

/// A View in bubblewrap's terms: the words that go before the keeper's.
std::vector<std::string> bubblewrap_words(const Command& command, const View& view,
                                          const std::map<std::string, std::string>& environment);

}  // namespace overlab::sandbox
