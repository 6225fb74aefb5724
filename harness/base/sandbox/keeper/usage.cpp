#include "base/sandbox/keeper/usage.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/descriptor.h"

namespace overlab::sandbox::keeper {
namespace {

using Page = std::array<char, 4096>;

/// Empty if the process has gone.
Page read_proc(int pid, const char* name) {
  Page text{};
  std::array<char, 64> path;
  std::snprintf(path.data(), path.size(), "/proc/%d/%s", pid, name);
  const Descriptor file(::open(path.data(), O_RDONLY | O_CLOEXEC));
  if (!file || ::read(file.get(), text.data(), text.size() - 1) < 0) text[0] = '\0';
  return text;
}

std::uint64_t number_after(const Page& text, const char* label) {
  const char* found = std::strstr(text.data(), label);
  return found == nullptr ? 0 : std::strtoull(found + std::strlen(label), nullptr, 10);
}

/// Stays on the top folder's disk: a toolkit may be mounted, read-only, below the sandbox's /tmp.
std::uint64_t disk_use_at(int parent, const char* name, int depth, dev_t disk) {
  constexpr std::uint64_t block = 4096;
  constexpr int deepest = 64;
  struct stat status;
  if (::fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return 0;
  if (depth > 0 && S_ISDIR(status.st_mode) && status.st_dev != disk) return 0;
  std::uint64_t total = std::max<std::uint64_t>(block, status.st_blocks * std::uint64_t{512});
  if (!S_ISDIR(status.st_mode) || depth > deepest) return total;

  DIR* folder = ::fdopendir(::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  if (folder == nullptr) return total;
  while (const dirent* entry = ::readdir(folder)) {
    const std::string_view child = entry->d_name;
    if (child != "." && child != "..")
      total += disk_use_at(::dirfd(folder), entry->d_name, depth + 1, status.st_dev);
  }
  ::closedir(folder);
  return total;
}

}  // namespace

std::vector<Descendant> descendants() {
  std::vector<Descendant> all;
  if (DIR* proc = ::opendir("/proc")) {
    while (const dirent* entry = ::readdir(proc)) {
      const int pid = std::atoi(entry->d_name);
      if (pid <= 0) continue;
      const Page status = read_proc(pid, "status");
      all.push_back({pid, static_cast<int>(number_after(status, "\nPPid:")),
                     std::max<std::uint64_t>(1, number_after(status, "\nThreads:"))});
    }
    ::closedir(proc);
  }

  // Moves each generation to the front in turn.
  auto rest = all.begin();
  const auto take_children_of = [&](int parent) {
    rest = std::partition(rest, all.end(), [&](const Descendant& p) { return p.parent == parent; });
  };
  take_children_of(::getpid());
  for (auto found = all.begin(); found != rest; ++found) take_children_of(found->pid);
  all.erase(rest, all.end());
  return all;
}

std::uint64_t memory_of(int pid) {
  const Page status = read_proc(pid, "status");
  if (std::strstr(status.data(), "\nRssAnon:") != nullptr) {
    return 1024 * (number_after(status, "\nRssAnon:") + number_after(status, "\nRssShmem:"));
  }
  // gVisor has no such split, and counts mapped files and devices as resident. Anonymous memory
  // can be no more than either of these.
  return 1024 * std::min(number_after(status, "\nVmRSS:"), number_after(status, "\nVmData:"));
}

std::uint64_t disk_use(const char* folder) { return disk_use_at(AT_FDCWD, folder, 0, 0); }

}  // namespace overlab::sandbox::keeper
