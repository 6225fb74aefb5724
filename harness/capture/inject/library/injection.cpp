// The driver loads this library into any process that has CUDA_INJECTION64_PATH set, and calls
// InitializeInjection as CUDA starts. Calls go to the journal as they are made. Times come from
// CUPTI in batches, so a thread of ours fetches them now and then, and once more at the end.
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "capture/cupti/tracer.h"
#include "capture/inject/journal.h"
#include "capture/record/stack.h"
#include "capture/record/state.h"

namespace overlab::inject {
namespace {

constexpr int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM, SIGINT, SIGHUP};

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

class Injection {
 public:
  Injection(JournalWriter& journal, Nanos epoch)
      : journal_(journal),
        tracer_({.changed = [&journal](const Trace& trace, Id call,
                                       Id operation) { journal.log(trace, call, operation); }},
                record::Tracer::Apis::runtime_and_driver, epoch) {
    tracer_.recorder().watch_sources(true);
    sem_init(&ending_, 0, 0);
    sem_init(&ended_, 0, 0);
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([this] { fetch_times(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  /// Safe in a signal handler. The wait is bounded, since a thread that crashed may hold a lock.
  void finish(Nanos patience, bool crashed = false) {
    if (getpid() != process_ || finished_.exchange(true)) return;
    if (crashed) crash_ = record::read_stack(stack_);
    sem_post(&ending_);
    wait_on(ended_, patience);
  }

 private:
  void fetch_times() {
    while (!wait_on(ending_, 250 * millisecond)) tracer_.flush_finished();
    tracer_.recorder().watch_sources(false);  // CUDA is about to unmap pinned memory
    if (!crash_.empty()) tracer_.recorder().state().crashed(crash_);
    tracer_.flush();
    journal_.log(*tracer_.recorder().lock(), none, none);
    sem_post(&ended_);
  }

  JournalWriter& journal_;
  record::Tracer tracer_;
  pid_t process_ = getpid();
  std::atomic<bool> finished_ = false;
  std::array<std::uintptr_t, 96> stack_{};
  std::span<std::uintptr_t> crash_;
  sem_t ending_{};
  sem_t ended_{};
};

/// Never destroyed: the program's static destructors may still call CUDA.
Injection* injection = nullptr;

void die(int signal) {
  injection->finish(2000 * millisecond, signal != SIGTERM && signal != SIGINT && signal != SIGHUP);
  std::raise(signal);
}

void finish_on_fatal_signals() {
  for (const int signal : fatal_signals) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = die;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_ONSTACK);
    sigaction(signal, &action, nullptr);
  }
}

void start() {
  const char* folder = std::getenv(folder_variable);
  const char* epoch = std::getenv(epoch_variable);
  if (injection != nullptr || folder == nullptr || epoch == nullptr) return;
  auto* journal = new JournalWriter(folder);
  try {
    injection = new Injection(*journal, std::atoll(epoch));
  } catch (const std::exception& error) {
    journal->log_problem(error.what());
    return;
  }
  std::atexit([] { injection->finish(30'000 * millisecond); });
  finish_on_fatal_signals();
}

}  // namespace
}  // namespace overlab::inject

extern "C" int InitializeInjection() {
  try {
    overlab::inject::start();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "overlab: this process is not traced: %s\n", error.what());
  }
  return 1;
}
