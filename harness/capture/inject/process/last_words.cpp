#include "capture/inject/process/last_words.h"

#include <semaphore.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "capture/record/stack.h"
#include "model/trace/ids.h"

namespace overlab::inject {
namespace {

constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};

/// Global, because signal handlers and exit() are.
struct {
  pid_t process = 0;
  std::atomic<bool> finished = false;
  std::array<std::uintptr_t, 96> stack{};
  Crash crash;
  sem_t ending{};
  sem_t ended{};
} state;

/// Returns false when the time ran out.
bool wait_on(sem_t& semaphore, Nanos patience) {
  constexpr Nanos second = 1000 * millisecond;
  timespec until{};
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + patience) / second;
  until.tv_nsec = (until.tv_nsec + patience) % second;
  while (sem_timedwait(&semaphore, &until) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

/// Without the frames of the signal's handlers, which may lie in what passes for CUDA's library.
Crash crash_of(const siginfo_t& info, const ucontext_t& context) {
#if defined(__x86_64__)
  const auto struck = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
#else
  const auto struck = static_cast<std::uintptr_t>(context.uc_mcontext.pc);
#endif
  const std::span<const std::uintptr_t> stack = record::read_stack(state.stack);
  const auto first = std::ranges::find(stack, struck);
  const bool is_access = info.si_signo == SIGSEGV && info.si_code > 0;
  return {.stack = first != stack.end() ? std::span(first, stack.end()) : stack,
          .address = is_access ? reinterpret_cast<std::uintptr_t>(info.si_addr) : 0};
}

bool is_first_to_end() { return getpid() == state.process && !state.finished.exchange(true); }

/// Safe in a signal handler. The wait is bounded, since a thread that crashed may hold a lock.
void finish(Nanos patience) {
  sem_post(&state.ending);
  wait_on(state.ended, patience);
}

template <bool crashed>
void die(int signal, siginfo_t* info, void* context) {
  if (is_first_to_end()) {
    if (crashed) state.crash = crash_of(*info, *static_cast<ucontext_t*>(context));
    finish(2000 * millisecond);
  }
  std::raise(signal);
}

void catch_unless_caught(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = handler;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK);
  sigaction(signal, &action, nullptr);
}

void await_end(const LastWords& words) {
  while (!wait_on(state.ending, 250 * millisecond)) {
    if (words.meanwhile) words.meanwhile();
  }
  words.at_end(state.crash);
  sem_post(&state.ended);
}

}  // namespace

void prepare_last_words(LastWords words) {
  state.process = getpid();
  sem_init(&state.ending, 0, 0);
  sem_init(&state.ended, 0, 0);
  // The program's signals are for its own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(await_end, std::move(words)).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  std::atexit([] {
    if (is_first_to_end()) finish(30'000 * millisecond);
  });
  for (const int signal : crash_signals) catch_unless_caught(signal, die<true>);
  for (const int signal : stop_signals) catch_unless_caught(signal, die<false>);
}

}  // namespace overlab::inject
