// How this works: the thread that ends notes why and where, using nothing that can block, and then
// sleeps for good. A reporter thread, started beforehand, builds and sends the message. It has a
// malloc arena of its own, so it works even when the solution died inside free().

#include "run/runner/ending.h"

#include <cxxabi.h>
#include <fmt/core.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>

#include "base/demangle.h"
#include "base/error.h"
#include "capture/record/stack.h"
#include "run/runner/channel.h"

namespace overlab::runner {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                   SIGABRT, SIGTRAP, SIGSYS, time_is_up};

/// Global, because signal handlers and exit() are.
struct {
  pid_t process = 0;
  pthread_t main_thread{};
  sem_t ended{};
  std::atomic<const char*> blame = nullptr;
  std::atomic_flag claimed;

  // Written by the one thread that claimed the ending.
  Ending ending;
  int signal = 0;
  const char* when = nullptr;
  std::array<std::uintptr_t, 96> addresses{};
  std::span<std::uintptr_t> stack;
} state;

[[noreturn]] void sleep_for_good() {
  while (true) ::pause();
}

void claim() {
  if (state.claimed.test_and_set()) sleep_for_good();
  state.when = state.blame;
  state.stack = record::read_stack(state.addresses);
}

[[noreturn]] void hand_over() {
  ::sem_post(&state.ended);
  sleep_for_good();
}

void on_signal(int number, siginfo_t* info, void*) {
  if (number == time_is_up && ::pthread_self() != state.main_thread) {
    ::pthread_kill(state.main_thread, number);
    return;
  }
  claim();
  state.signal = number;
  if (number == SIGSEGV) state.ending.bad_address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  hand_over();
}

Failure failure_of_signal(int number, const char* when) {
  if (number == time_is_up) return {.kind = Failure::Kind::timeout};  // the parent words it
  if (when == nullptr) {
    return {.message = fmt::format("overlab's runner crashed: {}", ::strsignal(number))};
  }
  const auto crash = [&](const char* cause, const char* help) {
    return Failure{.kind = Failure::Kind::crash,
                   .message = fmt::format("the solution crashed {}: {}", when, cause),
                   .help = help};
  };
  constexpr std::uint64_t first_page = 4096;
  if (number == SIGSEGV && state.ending.bad_address < first_page) {
    return crash("a null or invalid pointer was used", "check that it is allocated before its use");
  }
  if (number == SIGSEGV || number == SIGBUS) {
    return crash("segmentation fault",
                 "check that each buffer is large enough, and is not used after its release");
  }
  if (number == SIGFPE) return crash("division by zero", "check the divisor for every job size");
  if (number == SIGABRT) {
    return crash("it aborted",
                 "its output says why: a failed assert, or memory that was freed twice or overrun");
  }
  return crash(::strsignal(number), "check that every function returns the value that it promises");
}

[[noreturn]] void on_terminate() {
  std::string type = "an exception";
  std::string what = "std::terminate was called";
  if (const std::exception_ptr thrown = std::current_exception()) {
    type = demangled_type(abi::__cxa_current_exception_type()->name());
    try {
      std::rethrow_exception(thrown);
    } catch (const MachineError& error) {
      fail(Failure::Kind::machine, error.what());
    } catch (const std::exception& error) {
      what = error.what();
    } catch (...) {
      what = "it has no message";
    }
  } else if (state.blame != nullptr) {
    fail(Failure::Kind::crash, fmt::format("the solution crashed {}: {}", state.blame.load(), what),
         "join every std::thread before it is destroyed");
  }
  if (state.blame == nullptr) fail(Failure::Kind::machine, what);
  fail(Failure::Kind::crash,
       fmt::format("the solution threw {} {}: {}", type, state.blame.load(), what),
       "remove the cause, or catch the exception");
}

[[noreturn]] void on_exit_call(int status) {
  if (::getpid() != state.process) leave(status);  // CUDA's driver forks helpers
  const char* when = state.blame;
  if (when == nullptr) {
    fail(Failure::Kind::machine, fmt::format("overlab's runner exited with status {}", status));
  }
  fail(Failure::Kind::crash, fmt::format("the solution exited with status {} {}", status, when),
       "setup, run and teardown must return: the lab calls them several times");
}

void report(const std::function<void(Ending)>& last_words) {
  while (::sem_wait(&state.ended) != 0) {
  }
  if (state.signal != 0) state.ending.failure = failure_of_signal(state.signal, state.when);
  state.ending.failure.site = record::site_of(state.stack);
  Channel::send_failure(state.ending.failure);
  ::fflush_unlocked(stdout);  // the thread that ended may hold its lock
  last_words(state.ending);
  leave(EXIT_FAILURE);
}

}  // namespace

void watch_for_endings(std::function<void(Ending)> last_words) {
  state.process = ::getpid();
  state.main_thread = ::pthread_self();
  ::sem_init(&state.ended, 0, 0);
  record::read_stack(state.addresses);  // the first use loads the unwinder
  std::thread(report, std::move(last_words)).detach();

  static std::array<char, 1 << 17> spare_stack;  // for when the stack itself has overflowed
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : fatal_signals) ::sigaction(number, &action, nullptr);
  std::set_terminate(on_terminate);
}

Blame::Blame(const char* when) : outer_(state.blame.exchange(when)) {}

Blame::~Blame() { state.blame = outer_; }

void fail(Failure::Kind kind, std::string message, std::string help) {
  claim();
  state.ending.failure = {.kind = kind, .message = std::move(message), .help = std::move(help)};
  hand_over();
}

}  // namespace overlab::runner

// The runner exports these in place of libc's, to see the line that called them.
extern "C" {
void exit(int status) noexcept { overlab::runner::on_exit_call(status); }
void quick_exit(int status) noexcept { overlab::runner::on_exit_call(status); }
void _Exit(int status) noexcept { overlab::runner::on_exit_call(status); }
void _exit(int status) { overlab::runner::on_exit_call(status); }
}
