#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// A path is shown as it is spelled, with no quotes.
template <>
struct fmt::formatter<std::filesystem::path> : fmt::formatter<fmt::string_view> {
  auto format(const std::filesystem::path& path, auto& context) const {
    return fmt::formatter<fmt::string_view>::format(path.native(), context);
  }
};

namespace overlab {

namespace fs = std::filesystem;

/// These two are false for a path that cannot be looked at.
bool is_file(const fs::path& path);
bool is_same_file(const fs::path& one, const fs::path& other);

/// Sorted; none if the folder is not there.
std::vector<fs::path> entries_of(const fs::path& dir);

/// Throws InputError, naming the file and the cause.
std::string read_file(const fs::path& path);

/// The same, but empty if there is no such file.
std::string read_if_there(const fs::path& path);

/// Replaces the file whole or not at all, and makes its folder. Throws MachineError.
void write_file(const fs::path& path, std::string_view bytes);

/// A private folder, removed with everything in it when its owner goes.
class TempDir {
 public:
  explicit TempDir(const fs::path& parent = fs::temp_directory_path());
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace overlab
