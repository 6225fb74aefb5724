#include "base/sandbox/other_user.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace overlab::sandbox {

bool has_any(const fs::path& path, fs::perms rights) {
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  return fs::exists(status) && (status.permissions() & rights) != fs::perms::none;
}

bool may_use_other_user() {
  constexpr unsigned needed = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER |
                              1 << CAP_KILL | 1 << CAP_SETGID | 1 << CAP_SETUID;
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> held{};
  return ::geteuid() == 0 && ::syscall(SYS_capget, &header, held.data()) == 0 &&
         (held[0].effective & needed) == needed;
}

fs::path barrier_above(const fs::path& path) {
  fs::path folder;
  for (const fs::path& name : fs::absolute(path).parent_path()) {
    folder /= name;
    if (!has_any(folder, fs::perms::others_exec)) return folder;
  }
  return {};
}

fs::path barrier_to(const fs::path& path) {
  if (fs::path barrier = barrier_above(path); !barrier.empty()) return barrier;
  const bool is_open =
      has_any(path, fs::is_directory(path) ? fs::perms::others_exec : fs::perms::others_read);
  return is_open ? fs::path() : path;
}

bool give(const fs::path& folder, uid_t user, gid_t group) {
  bool given = ::lchown(folder.c_str(), user, group) == 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    given &= ::lchown(entry->path().c_str(), user, group) == 0;
  }
  return given;
}

}  // namespace overlab::sandbox
