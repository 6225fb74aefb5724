// Each path that has been taken over has an entry: a folder named by its hash, which holds the file
// as "file" unless there is none. Nothing here allocates or needs the C++ runtime, which the
// program may want to choose for itself.
#include "run/program/originals/route.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "run/program/originals/settings.h"

namespace overlab::program::originals {
namespace {

using Text = std::string_view;

/// Copying more would hold up the first run. Later ones find no such file.
constexpr off_t largest_original = 1 << 30;

/// Our own calls come back through the functions that we stand in for.
thread_local bool routing = false;

bool print(Path& path, const char* format, auto... values) {
  return static_cast<std::size_t>(std::snprintf(path.data(), path.size(), format, values...)) <
         path.size();
}

/// "" for what lies in the root.
Text parent_of(Text path) { return {path.data(), path.rfind('/')}; }

bool lies_in(Text path, Text folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_exempt(Text path, Text originals) {
  return lies_in(path, "/proc") || lies_in(path, "/sys") || lies_in(path, parent_of(originals)) ||
         (lies_in(path, "/dev") && !lies_in(path, "/dev/shm"));
}

/// Follows the links in as much of the path as exists, but for its last name if that is to be kept.
bool resolve(int folder, const char* path, bool keeps_last_name, Path& resolved) {
  Path given;
  const bool fits = path[0] == '/'       ? print(given, "%s", path)
                    : folder == AT_FDCWD ? print(given, "/proc/self/cwd/%s", path)
                                         : print(given, "/proc/self/fd/%d/%s", folder, path);
  if (!fits) return false;
  Text whole = given.data();
  while (whole.size() > 1 && whole.ends_with('/')) whole.remove_suffix(1);
  for (Text head = keeps_last_name ? parent_of(whole) : whole;; head = parent_of(head)) {
    Path real{};
    print(resolved, "%.*s", static_cast<int>(head.size()), head.data());
    if (!head.empty() && realpath(resolved.data(), real.data()) == nullptr) continue;
    return print(resolved, "%s%.*s", real.data(), static_cast<int>(whole.size() - head.size()),
                 whole.data() + head.size());
  }
}

bool name_entry(const char* originals, Text path, Path& entry) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : path) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return print(entry, "%s/%016llx", originals, static_cast<unsigned long long>(hash));
}

/// Finds the entry of the path, or of the nearest folder around it that has one.
bool find_entry(const char* originals, Text path, Path& place) {
  for (Text head = path; !head.empty(); head = parent_of(head)) {
    Path entry;
    if (!name_entry(originals, head, entry) || access(entry.data(), F_OK) != 0) continue;
    return print(place, "%s/file%s", entry.data(), path.data() + head.size());
  }
  return false;
}

void copy_file(const char* from, const char* to, mode_t mode) {
  const int source = open(from, O_RDONLY | O_CLOEXEC);
  const int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode | S_IRUSR);
  while (sendfile(target, source, nullptr, 1 << 30) > 0) continue;
  close(source);
  close(target);
}

/// Makes the path's entry. False for what is no file, and for a change that is going to fail.
bool take_over(const char* originals, const char* path, Use use, Path& place) {
  struct stat status {};
  const bool exists = stat(path, &status) == 0;
  if (exists && S_ISDIR(status.st_mode) && use == Use::rename) {
    // A real folder stays, so the call is given an empty one to act on.
    print(place, "%s/folder", originals);
    mkdir(place.data(), S_IRWXU);
    return true;
  }
  if (exists && !S_ISREG(status.st_mode)) return false;

  Path entry;
  print(entry, "%.*s/", static_cast<int>(parent_of(path).size()), path);
  const char* changed = exists && use == Use::write ? path : entry.data();
  if (access(changed, W_OK) != 0 || !name_entry(originals, path, entry)) return false;
  print(place, "%s/file", entry.data());
  const bool is_new = mkdir(entry.data(), S_IRWXU) == 0;
  if (is_new && exists && status.st_size <= largest_original)
    copy_file(path, place.data(), status.st_mode);
  return true;
}

}  // namespace

const char* route(int folder, const char* path, Use use, Path& room) {
  const char* originals = std::getenv(folder_variable);
  const bool is_rerun = std::getenv(rerun_variable) != nullptr;
  if (routing || originals == nullptr || path == nullptr || path[0] == '\0' ||
      (use == Use::look && !is_rerun) || is_exempt(path, originals)) {
    return path;
  }
  const int error = errno;
  routing = true;
  Path real;
  const bool is_taken = resolve(folder, path, use == Use::rename, real) &&
                        !is_exempt(real.data(), originals) &&
                        (find_entry(originals, real.data(), room) ||
                         (use != Use::look && take_over(originals, real.data(), use, room)));
  routing = false;
  errno = error;
  return is_taken && is_rerun ? room.data() : path;
}

}  // namespace overlab::program::originals
