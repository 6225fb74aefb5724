// A program that was linked with CUDA's shared runtime gets this library in its place, and so do
// all of its child processes. So it does nothing until a process shows that it uses CUDA. Its
// clocks are predicted from then on, and its first call starts a simulator, whose recorder writes a
// journal.
#include "sim/program/process.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/environment.h"
#include "base/text.h"
#include "capture/inject/journal.h"
#include "capture/inject/process/last_words.h"
#include "capture/inject/process/phase_hints.h"
#include "capture/record/state.h"
#include "sim/program/variables.h"
#include "sim/program/witness.h"
#include "sim/runtime/bookkeeper.h"
#include "sim/runtime/clocks.h"
#include "sim/runtime/host_order.h"
#include "sim/runtime/host_thread.h"
#include "sim/runtime/simulator.h"

namespace overlab::sim {
namespace {

constexpr int unjudged_status = 3;
/// Each takes about a kilobyte here.
constexpr std::size_t most_calls = 2'000'000;
/// Twice a lab solution's, since a whole program repeats its work to time it.
constexpr std::uint64_t default_budget = std::uint64_t{1} << 33;
/// Nothing shows how long a loop of the host's will go on, so it gets this part of the budget.
constexpr std::uint64_t loop_divisor = 3;
constexpr std::size_t resting_pool_blocks = 16;

// These are never destroyed: the program's static destructors may still call CUDA.
inject::JournalWriter* journal = nullptr;
record::Recorder* recorder = nullptr;
Simulator* simulator = nullptr;
constinit EngineTime engine_time;
constinit std::atomic<std::int64_t> calls_made = 0;

std::uint64_t number_in(const char* variable, std::uint64_t otherwise) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

void enforce_time_limit(std::chrono::nanoseconds limit) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  const std::chrono::nanoseconds for_a_call(number_in(call_allowance_variable, 0));
  const auto start = EngineTime::Clock::now();
  while (true) {
    const auto allowed = limit + engine_time.total() + calls_made.load() * for_a_call;
    const auto left = allowed - (EngineTime::Clock::now() - start);
    if (left.count() <= 0) break;
    std::this_thread::sleep_for(left + std::chrono::milliseconds(10));
  }
  std::signal(SIGXCPU, SIG_DFL);
  sigdelset(&all, SIGXCPU);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::raise(SIGXCPU);
}

/// From here on the calling thread, and those that it starts, run on predicted time.
void adopt_process() {
  static std::atomic_flag adopted;
  if (adopted.test_and_set()) return;
  if (const std::uint64_t limit = number_in(timeout_variable, 0); limit > 0) {
    std::thread(enforce_time_limit, std::chrono::nanoseconds(limit)).detach();
  }
  set_host_clocks(HostClocks::predicted);
  // It never ends. The pointer is volatile so that a leak checker still finds it.
  [[maybe_unused]] static const auto* volatile for_good = new CpuScope(CpuScope::Owner::solution);
}

void make_recorder() {
  const auto log = [](const Trace& trace, Id call, Id operation) {
    calls_made = std::ssize(trace.calls);
    if (journal != nullptr) journal->log(trace, call, operation);
  };
  const auto flooded = [] {
    end_unjudged("more than " + std::to_string(most_calls) + " CUDA calls",
                 "use fewer repeats or larger pieces, or a GPU");
  };
  const auto hold = [](const record::Submission& next) { hold_if_due(*recorder, next); };
  recorder = new record::Recorder({.clock = now,
                                   .before_submit = hold,
                                   .flooded = flooded,
                                   .most_calls = most_calls,
                                   .changed = log});
  recorder->lock()->origin = Origin::sim;
  inject::record_phase_hints(*recorder);
  recorder->lock()->exact = true;
  const auto runs_the_program = [] { return thread_running_the_program() != nullptr; };
  recorder->watch_host(true, {.managed = true, .hooks = {runs_the_program, pause_clock}});
}

/// Runs what the program left queued, for its bytes and its times.
[[gnu::destructor]] void close_simulator() {
  if (simulator == nullptr) return;
  const CpuScope scope(CpuScope::Owner::harness);
  recorder->watch_host(false);
  recorder->settle();
  simulator->close();
}

/// A student who sees nothing happen takes the program to hang.
void explain_long_wait() {
  constexpr std::chrono::seconds long_wait(10);
  static bool said = false;
  if (said || engine_time.total() < long_wait) return;
  said = true;
  if (isatty(STDERR_FILENO) == 0) return;
  dprintf(
      STDERR_FILENO,
      "overlab: still simulating; this is much work for a CPU, and a smaller size is quicker\n");
}

Bookkeeper* make_bookkeeper() {
  ledger::Writer* const ledger = ledger::Writer::open();
  if (ledger == nullptr) return nullptr;
  std::set<Id> spoiled;
  for (const std::string& word : split(environment_value(spoil_variable), ',')) {
    if (const std::optional<Id> id = to_number<Id>(word)) spoiled.insert(*id);
  }
  return new Bookkeeper(*ledger, std::move(spoiled));
}

void make_simulator() {
  Options options{.device_count = static_cast<int>(number_in(devices_variable, 1)),
                  .unsupported = [](const Unsupported& met) { end_unjudged(met.what, met.advice); },
                  .engine_time = &engine_time,
                  .bookkeeper = make_bookkeeper()};
  options.budget = number_in(budget_variable, default_budget);
  options.budget_for_loops = options.budget / loop_divisor;
  options.resting_pool_blocks = resting_pool_blocks;
  if (options.bookkeeper != nullptr) host_order::start(*recorder);
  simulator = new Simulator(*recorder, std::move(options));
  add_hold_kernel(*simulator);
  recorder->lock()->devices = simulator->devices();

  const auto at_end = [](const inject::Crash& crash) {
    if (!crash.stack.empty()) recorder->state().crashed(crash.stack, crash.address);
  };
  inject::prepare_last_words({.meanwhile = explain_long_wait, .at_end = at_end});
  std::atexit(close_simulator);
  // As with CUDA, the child of a process that has used it cannot.
  pthread_atfork(nullptr, nullptr, [] {
    Simulator::abandon();
    host_order::stop();
    simulator = nullptr;
    journal = nullptr;
  });
}

void start_simulator() {
  adopt_process();
  const CpuScope scope(CpuScope::Owner::harness);
  static std::once_flag started;
  std::call_once(started, [] {
    make_recorder();
    try {
      if (const char* folder = std::getenv(inject::folder_variable))
        journal = new inject::JournalWriter(folder);
      make_simulator();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "overlab: %s\n", error.what());
      if (journal != nullptr) journal->log_problem(error.what());
      _exit(unjudged_status);
    }
  });
}

[[gnu::constructor]] void install_hooks() { process_hooks = {adopt_process, start_simulator}; }

}  // namespace

void end_unjudged(const std::string& what, const std::string& advice) {
  start_simulator();
  const std::string problem = "the simulator cannot run " + what + "; " +
                              (advice.empty() ? "run this program on a GPU" : advice);
  const record::Recorder::Locked trace = recorder->lock();
  if (journal != nullptr) {
    journal->log(*trace, none, none);
    journal->log_problem(problem);
  } else {
    std::fprintf(stderr, "overlab: %s\n", problem.c_str());
  }
  fflush_unlocked(stdout);  // another thread may hold its lock
  _exit(unjudged_status);
}

}  // namespace overlab::sim

/// A program built with -fsanitize=address would refuse to start behind this library.
extern "C" const char* __asan_default_options() { return "verify_asan_link_order=0"; }
