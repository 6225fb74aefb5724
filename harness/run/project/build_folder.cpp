#include "run/project/build_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "run/project/project.h"

namespace overlab::project {
namespace {

/// The build's name, and then each input's path and state, all ended by NULs.
constexpr const char* note_name = "latest";
constexpr const char* lock_name = "lock";

/// Empty if the lock was not to be had.
Descriptor lock_folder(const fs::path& folder, int how) {
  Descriptor file(::open((folder / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file && ::flock(file.get(), how) != 0) file.reset();
  return file;
}

/// Differs whenever what a build would find at the path does.
std::string state_of(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "absent";
  if (S_ISDIR(status.st_mode)) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
      if (is_code_name(entry.path()) || entry.is_directory(ignored)) names.push_back(entry.path());
    }
    std::ranges::sort(names);
    return Digest().add(join(names, "\n")).str();
  }
  if (!S_ISREG(status.st_mode)) return "special";
  // Reading the system's headers and libraries would take longer than most programs run.
  constexpr off_t largest_read = 1 << 20;
  if (path.native().starts_with("/usr/") || status.st_size > largest_read ||
      ::access(path.c_str(), R_OK) != 0) {
    return fmt::format("{} {}.{}", status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return Digest().add(read_file(path)).str();
}

/// When a file last changed, by the file system's own clock. Zero if it is not a plain file.
std::pair<time_t, long> changed_at(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

std::vector<std::string> read_note(const fs::path& shelf) {
  if (!fs::exists(shelf / note_name)) return {""};
  return split(read_file(shelf / note_name), '\0');
}

/// The caller has locked the shelf.
void remove_unused_builds(const fs::path& shelf) {
  const std::string latest = read_note(shelf).at(0);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(shelf, ignored)) {
    if (!entry.is_directory(ignored) || entry.path().filename() == latest) continue;
    if (lock_folder(entry, LOCK_EX | LOCK_NB)) fs::remove_all(entry, ignored);
  }
}

}  // namespace

BuildFolder::BuildFolder(fs::path path)
    : path_(std::move(path)), hold_(lock_folder(path_, LOCK_SH)) {}

std::optional<BuildFolder> BuildFolder::find(const fs::path& shelf) {
  const Descriptor turn = lock_folder(shelf, LOCK_EX);
  const std::vector<std::string> note = read_note(shelf);
  if (note.at(0).empty() || !fs::exists(shelf / note[0])) return std::nullopt;
  for (std::size_t at = 1; at + 1 < note.size(); at += 2) {
    if (state_of(note[at]) != note[at + 1]) return std::nullopt;
  }
  return BuildFolder(fs::canonical(shelf / note[0]));
}

BuildFolder BuildFolder::make(const fs::path& shelf) {
  std::error_code error;
  fs::create_directories(shelf, error);
  const Descriptor turn = lock_folder(shelf, LOCK_EX);
  std::string name = shelf / "XXXXXX";
  if (error || ::mkdtemp(name.data()) == nullptr) {
    throw MachineError(
        fmt::format("cannot build in {}: {}; set OVERLAB_CACHE to a folder that you can write",
                    shelf.string(), error ? error.message() : std::strerror(errno)));
  }
  BuildFolder folder(fs::canonical(name));
  remove_unused_builds(shelf);
  return folder;
}

void BuildFolder::keep(const std::vector<fs::path>& inputs) const {
  const auto started = changed_at(path_ / lock_name);
  std::string note = path_.filename().string() + '\0';
  for (const fs::path& input : inputs) {
    note += input.string() + '\0' + state_of(input) + '\0';
    if (changed_at(input) > started) return;
  }
  const fs::path shelf = path_.parent_path();
  const Descriptor turn = lock_folder(shelf, LOCK_EX);
  write_file(shelf / note_name, note);
  remove_unused_builds(shelf);
}

}  // namespace overlab::project
