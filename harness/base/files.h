#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace overlab {

namespace fs = std::filesystem;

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
