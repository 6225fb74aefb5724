#include "base/sandbox/keeper/restrictions.h"

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/sandbox/keeper/landlock_abi.h"

namespace overlab::sandbox::keeper {
namespace {

bool become(uid_t user) {
  // Only its owner may open a pipe again, as /dev/stdout.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (::fchown(stream, user, user) != 0) break;
  }
  return ::setgroups(0, nullptr) == 0 && ::setgid(user) == 0 && ::setuid(user) == 0;
}

/// With no new privileges, not even root gets them back by starting a program.
bool drop_privileges() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return ::syscall(SYS_capset, &header, none.data()) == 0 &&
         ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

}  // namespace

bool restrict_self(const Restrictions& restrictions, int ruleset) {
  // The filter keeps the whole tree in this process group, so that one signal ends all of it.
  if (::setpgid(0, 0) != 0) return false;
  if (restrictions.user != 0 && !become(restrictions.user)) return false;
  if (!drop_privileges()) return false;
  if (restrictions.landlock && ::syscall(landlock_abi::restrict_self_call, ruleset, 0) != 0)
    return false;
  return filter_system_calls();
}

}  // namespace overlab::sandbox::keeper
