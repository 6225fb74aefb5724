#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"

namespace overlab {
namespace {

bool write_to(const fs::path& path, std::string_view bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return file && write_all(file.get(), bytes);
}

}  // namespace

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

std::vector<fs::path> entries_of(const fs::path& dir) {
  std::error_code none_there;
  std::vector<fs::path> entries(fs::directory_iterator(dir, none_there), fs::directory_iterator{});
  std::ranges::sort(entries);
  return entries;
}

std::string read_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (file) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count > 0) bytes.append(block.data(), count);
    if (count < 0 && errno != EINTR) break;
  }
  throw InputError("cannot read {}: {}", path, std::strerror(errno));
}

std::string read_if_there(const fs::path& path) { return fs::exists(path) ? read_file(path) : ""; }

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);

  // Renaming over a pipe, a device or a link would replace it rather than write to it.
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path draft = fmt::format("{}.{}.part", path, ::gettid());
  if (in_place ? write_to(path, bytes)
               : write_to(draft, bytes) && ::rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const std::string cause = std::strerror(errno);
  fs::remove(draft, ignored);
  throw MachineError("cannot write {}: {}", path, cause);
}

TempDir::TempDir(const fs::path& parent) {
  std::string name = (parent / "overlab-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr)
    throw MachineError("cannot make a folder in {}: {}", parent, std::strerror(errno));
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace overlab
