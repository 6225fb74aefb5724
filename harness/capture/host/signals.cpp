// The guard's signals must reach it on every thread and inside every handler, so the program can
// neither block them nor take them. Its own handlers get the faults that are not the guard's.
#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "capture/host/faults.h"

namespace overlab::host {
namespace {

using Action = struct sigaction;

std::atomic<bool> catching = false;
Action programs_actions[2];

bool is_the_guards(int number) { return catching && (number == SIGSEGV || number == SIGTRAP); }
Action& programs_action(int number) { return programs_actions[number == SIGSEGV ? 0 : 1]; }

sigset_t without_the_guards(sigset_t set) {
  sigdelset(&set, SIGSEGV);
  sigdelset(&set, SIGTRAP);
  return set;
}

#if defined(__x86_64__)
Fault fault_at(std::uint64_t address, const mcontext_t& machine) {
  constexpr unsigned char lock_prefix = 0xf0;
  constexpr unsigned char size_prefix = 0x66;
  const auto instruction = static_cast<std::uint64_t>(machine.gregs[REG_RIP]);
  const bool write = (machine.gregs[REG_ERR] & 2) != 0;
  const auto* const code = reinterpret_cast<const unsigned char*>(instruction);
  return {address, write, instruction, write && code[code[0] == size_prefix ? 1 : 0] == lock_prefix,
          load_at(code)};
}

void replace(const Replacement& with, mcontext_t& machine) {
  constexpr int registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                               REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                               REG_R12, REG_R13, REG_R14, REG_R15};
  constexpr std::uint64_t longest_instruction = 15;
  // A handler of the program's may have come in between.
  if (machine.gregs[REG_RIP] - with.fault.instruction > longest_instruction) return;
  const Load& load = *with.fault.load;
  machine.gregs[registers[load.target]] = static_cast<greg_t>(load.result(with.value));
}

void set_stepping(ucontext_t& context, bool on) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  flags = on ? flags | trap_flag : flags & ~trap_flag;
}
#else
/// A page is left readable after a read, so a second fault at one address is a write.
Fault fault_at(std::uint64_t address, const mcontext_t&) {
  thread_local std::uint64_t last = 0;
  return {address, std::exchange(last, address) == address};
}

void replace(const Replacement&, mcontext_t&) {}
void set_stepping(ucontext_t&, bool) {}
#endif

void pass_on(int number, siginfo_t* info, ucontext_t& context) {
  const Action action = programs_action(number);
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    REAL(signal)(number, SIG_DFL);
    if (was_sent || number == SIGTRAP) raise(number);  // a fault comes again by itself
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) programs_action(number) = {};
  sigset_t mask;
  sigorset(&mask, &context.uc_sigmask, &action.sa_mask);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(number, info, &context);
  action.sa_handler(number);
}

void handle(int number, siginfo_t* info, void* raw_context) {
  auto& context = *static_cast<ucontext_t*>(raw_context);
  if (number == SIGTRAP && info->si_code == TRAP_TRACE) {
    set_stepping(context, false);
    if (const auto replacement = after_step()) replace(*replacement, context.uc_mcontext);
    return;
  }
  if (number == SIGSEGV && info->si_code == SEGV_ACCERR) {
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    const Answer answer = on_fault(fault_at(address, context.uc_mcontext));
    if (answer == Answer::step) set_stepping(context, true);
    if (answer != Answer::not_ours) return;
  }
  pass_on(number, info, context);
}

void install(int number) {
  Action action{};
  action.sa_sigaction = handle;
  action.sa_flags =
      SA_SIGINFO | SA_NODEFER | SA_RESTART | (programs_action(number).sa_flags & SA_ONSTACK);
  sigfillset(&action.sa_mask);
  action.sa_mask = without_the_guards(action.sa_mask);
  REAL(sigaction)(number, &action, nullptr);
}

sighandler_t set_handler(int number, sighandler_t handler, unsigned flags) {
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  Action old{};
  sigaction(number, &action, &old);
  return old.sa_handler;
}

int change_mask(auto real, int how, const sigset_t* set, sigset_t* old) {
  if (set == nullptr || how == SIG_UNBLOCK) return real(how, set, old);
  const sigset_t allowed = without_the_guards(*set);
  return real(how, &allowed, old);
}

}  // namespace

void catch_faults() {
  if (catching) return;
  for (const int number : {SIGSEGV, SIGTRAP}) {
    REAL(sigaction)(number, nullptr, &programs_action(number));
    install(number);
  }
  catching = true;
}

}  // namespace overlab::host

using namespace overlab::host;

int sigaction(int number, const Action* action, Action* old) noexcept {
  Action allowed{};
  if (action != nullptr) allowed = *action;
  allowed.sa_mask = without_the_guards(allowed.sa_mask);
  if (!is_the_guards(number)) {
    return REAL(sigaction)(number, action != nullptr ? &allowed : nullptr, old);
  }
  if (old != nullptr) *old = programs_action(number);
  if (action != nullptr) programs_action(number) = allowed;
  install(number);
  return 0;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  if (!is_the_guards(number)) return REAL(signal)(number, handler);
  return set_handler(number, handler, SA_RESTART);
}

/// What strict C calls for `signal`.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  if (!is_the_guards(number)) return REAL(__sysv_signal)(number, handler);
  return set_handler(number, handler, SA_RESETHAND);
}

int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return change_mask(REAL(pthread_sigmask), how, set, old);
}

int sigprocmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return change_mask(REAL(sigprocmask), how, set, old);
}

int sigsuspend(const sigset_t* set) {
  const sigset_t allowed = without_the_guards(*set);
  return REAL(sigsuspend)(&allowed);
}
