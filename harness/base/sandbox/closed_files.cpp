#include "base/sandbox/closed_files.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/error.h"
#include "base/sandbox/other_user.h"
#include "base/sandbox/view.h"

namespace overlab::sandbox {
namespace {

std::vector<fs::path> real_paths(const std::vector<fs::path>& paths) {
  std::vector<fs::path> found;
  for (const fs::path& path : paths) {
    std::error_code missing;
    if (fs::path real = fs::canonical(path, missing); !missing) found.push_back(std::move(real));
  }
  return found;
}

}  // namespace

// The root folder is the one thing that every copy of overlab on a machine can lock.
ClosedFiles::ClosedFiles() : lock_(::open("/", O_RDONLY | O_CLOEXEC)) {
  while (::flock(lock_.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
}

ClosedFiles::~ClosedFiles() {
  std::error_code gone;
  for (const auto& [path, rights] : taken_)
    fs::permissions(path, rights, fs::perm_options::add, gone);
}

void ClosedFiles::close(const std::vector<fs::path>& secrets, const std::vector<fs::path>& needed) {
  const std::vector<fs::path> spared = real_paths(needed);
  for (const fs::path& secret : real_paths(secrets)) {
    if (holds(secret, "/usr/bin") || holds(secret, fs::canonical(fs::temp_directory_path()))) {
      throw MachineError("cannot close {} to other users; keep the course in a folder of its own",
                         secret);
    }
    for (const fs::path& part : all_but(secret, spared)) {
      take_away(part, fs::perms::others_all);
      protect(part);
    }
  }
  for (const fs::path& path : spared) protect(path);
}

void ClosedFiles::protect(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  take_away(real, fs::perms::others_write);
  for (fs::path entry = real; entry.has_relative_path(); entry = entry.parent_path()) {
    // In a sticky folder such as /tmp, only an entry's owner may replace it.
    if (!has_any(entry.parent_path(), fs::perms::sticky_bit))
      take_away(entry.parent_path(), fs::perms::others_write);
  }
}

void ClosedFiles::take_away(const fs::path& path, fs::perms rights) {
  if (!has_any(path, rights)) return;
  taken_.emplace_back(path, fs::status(path).permissions() & rights);
  std::error_code error;
  fs::permissions(path, rights, fs::perm_options::remove, error);
  // Some file systems accept a mode and ignore it.
  if (has_any(path, rights)) {
    throw MachineError("cannot close {} to other users: {}", path,
                       error ? error.message() : "its file system keeps no modes");
  }
}

}  // namespace overlab::sandbox
