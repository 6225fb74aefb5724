// A seccomp filter that stands in for bubblewrap's namespaces. Landlock and a change of user guard
// the contents of files. This takes away what they leave: the network, other processes, a file's
// mode and length, and things that would outlive the program.

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/sandbox/keeper/restrictions.h"

namespace overlab::sandbox::keeper {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t architecture = 0;  // every call is refused, so the sandbox's trial fails
#endif

/// Calls from this number on came after Linux 5.0. They get ENOSYS, for which the C library has
/// fallbacks, so io_uring and whatever a later kernel adds cannot go round the rules below.
constexpr std::uint32_t first_recent_call = 424;

class Filter {
 public:
  Filter() {
    load(offsetof(seccomp_data, arch));
    jump(BPF_JEQ, architecture, 1, 0);
    answer(SECCOMP_RET_ERRNO | ENOSYS);
    load(offsetof(seccomp_data, nr));
    jump(BPF_JGE, first_recent_call, 0, 1);
    answer(SECCOMP_RET_ERRNO | ENOSYS);
  }

  void refuse(std::initializer_list<int> calls) {
    for (const int call : calls) {
      jump(BPF_JEQ, call, 0, 1);
      answer(refusal);
    }
  }

  /// Looks at the bits of `mask` in the argument's low half.
  void refuse_if(int call, int argument, std::uint32_t value, std::uint32_t mask = ~0U) {
    refuse_by_argument(call, argument, value, mask, true);
  }

  void refuse_unless(int call, int argument, std::uint32_t value) {
    refuse_by_argument(call, argument, value, ~0U, false);
  }

  bool install() {
    answer(SECCOMP_RET_ALLOW);
    const sock_fprog program{static_cast<unsigned short>(code_.size()), code_.data()};
    return ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
  static constexpr std::uint32_t refusal = SECCOMP_RET_ERRNO | EPERM;

  /// Every rule starts and ends with the call's number loaded.
  void refuse_by_argument(int call, int argument, std::uint32_t value, std::uint32_t mask,
                          bool if_equal) {
    jump(BPF_JEQ, call, 0, 5);
    load(offsetof(seccomp_data, args) + argument * sizeof(std::uint64_t));
    code_.push_back({BPF_ALU | BPF_AND | BPF_K, 0, 0, mask});
    jump(BPF_JEQ, value, if_equal ? 0 : 1, if_equal ? 1 : 0);
    answer(refusal);
    load(offsetof(seccomp_data, nr));
  }

  void load(std::uint32_t offset) { code_.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}); }
  void answer(std::uint32_t verdict) { code_.push_back({BPF_RET | BPF_K, 0, 0, verdict}); }
  void jump(int test, std::uint32_t value, std::uint8_t skip_if_so, std::uint8_t skip_if_not) {
    code_.push_back(
        {static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), skip_if_so, skip_if_not, value});
  }

  std::vector<sock_filter> code_;
};

void guard_processes(Filter& filter) {
  filter.refuse({SYS_setsid, SYS_setpgid, SYS_tkill, SYS_ptrace, SYS_process_vm_readv,
                 SYS_process_vm_writev});
  for (const int call : {SYS_kill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo})
    filter.refuse_unless(call, 0, ::getpid());
  filter.refuse_unless(SYS_prlimit64, 0, 0);
  // A descriptor's owner is sent signals too.
  for (const int request : {F_SETOWN, F_SETOWN_EX}) filter.refuse_if(SYS_fcntl, 1, request);
  for (const int request : {FIOSETOWN, SIOCSPGRP}) filter.refuse_if(SYS_ioctl, 1, request);
}

void guard_files(Filter& filter) {
  filter.refuse({SYS_truncate, SYS_linkat, SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat,
                 SYS_utimensat, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr,
                 SYS_lremovexattr, SYS_fremovexattr});
#ifdef __x86_64__
  filter.refuse({SYS_link, SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat});
#endif
  // These two ways to open a file empty it without asking for the right to write.
  for (const int mode : {O_RDONLY, O_ACCMODE}) {
    filter.refuse_if(SYS_openat, 2, O_TRUNC | mode, O_TRUNC | O_ACCMODE);
#ifdef __x86_64__
    filter.refuse_if(SYS_open, 1, O_TRUNC | mode, O_TRUNC | O_ACCMODE);
#endif
  }
}

}  // namespace

bool filter_system_calls() {
  Filter filter;
  filter.refuse({SYS_socket, SYS_socketpair});
  filter.refuse({SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
                 SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink});
  filter.refuse({SYS_add_key, SYS_request_key, SYS_keyctl});
  guard_processes(filter);
  guard_files(filter);
  return filter.install();
}

}  // namespace overlab::sandbox::keeper
