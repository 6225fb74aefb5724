// usage: without [--landlock] [--users] PROGRAM [ARG...]
// Runs a program as on a machine that has no Landlock, or that lets nobody change user.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string_view>
#include <vector>

int main(int, char** argv) {
  constexpr unsigned landlock_create_ruleset = 444;
  std::vector<sock_filter> code{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)}};
  const auto fail = [&](unsigned call, unsigned error) {
    code.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, call});
    code.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error});
  };
  for (++argv; **argv == '-'; ++argv) {
    if (std::string_view(*argv) == "--landlock") fail(landlock_create_ruleset, ENOSYS);
    if (std::string_view(*argv) == "--users") fail(SYS_setuid, EPERM);
  }
  code.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog filter{static_cast<unsigned short>(code.size()), code.data()};
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) {
    ::execvp(argv[0], argv);
  }
  std::perror("without");
  return 127;
}
