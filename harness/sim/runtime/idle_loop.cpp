// The thread is interrupted now and then, and its registers are compared. A loop that works keeps a
// count or an address in them, so it never shows the same values twice. An idle loop has only as
// many states as it has instructions.
#include "sim/runtime/idle_loop.h"

#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <thread>

#include "sim/runtime/host_thread.h"

namespace overlab::sim {
namespace {

/// Programs seldom use it, and one that arrives unasked is ignored.
constexpr int sampling_signal = SIGURG;

constexpr int most_answers = 512;
constexpr int same_states_of_a_loop = 4;
/// More than an idle loop has, even one that calls unoptimised functions of std::atomic.
constexpr std::size_t most_states = 64;
/// The thread runs this long between two samples, so that it cannot be found where it was left.
constexpr Nanos run_between_samples = 60 * microsecond;
constexpr std::chrono::microseconds sampling_pause{40};
constexpr std::chrono::seconds sampling_patience{2};

constinit std::atomic<std::size_t> sampled_state = 0;

void take_sample(int /*number*/, siginfo_t* /*info*/, void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
  const std::string_view bytes(reinterpret_cast<const char*>(&registers), sizeof registers);
  sampled_state = std::hash<std::string_view>()(bytes) | 1;
}

/// False if the program has a use of its own for the signal.
bool install_sampler() {
  struct sigaction action {};
  sigaction(sampling_signal, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return action.sa_sigaction == take_sample;
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  return sigaction(sampling_signal, &action, nullptr) == 0;
}

struct Glimpse {
  pid_t system_id = 0;
  std::uint64_t scope_changes = 0;
  Nanos cpu = 0;
};

/// Nothing if the thread is not in its own code.
std::optional<Glimpse> glimpse_of(Id number) {
  std::optional<Glimpse> glimpse;
  visit_threads([&](const HostThread& thread) {
    if (thread.number != number || thread.doing != HostThread::Doing::own_code) return;
    glimpse = {thread.system_id, thread.scope_changes, read_clock(thread.cpu_clock)};
  });
  return glimpse;
}

}  // namespace

bool is_in_idle_loop(Id thread) {
  static constinit std::atomic<int> answers = 0;
  const std::optional<Glimpse> first = glimpse_of(thread);
  if (!first || ++answers > most_answers || !install_sampler()) return false;

  std::map<std::size_t, int> times_seen;
  bool asked = false;
  Nanos due = first->cpu;
  const auto deadline = std::chrono::steady_clock::now() + sampling_patience;
  while (times_seen.size() < most_states && std::chrono::steady_clock::now() < deadline) {
    const std::size_t state = sampled_state.exchange(0);
    const std::optional<Glimpse> latest = glimpse_of(thread);
    if (!latest || latest->scope_changes != first->scope_changes) return false;
    if (asked && state != 0) {
      if (++times_seen[state] == same_states_of_a_loop) return true;
      asked = false;
      due = latest->cpu + run_between_samples;
    } else if (!asked && latest->cpu >= due) {
      asked = tgkill(getpid(), first->system_id, sampling_signal) == 0;
    }
    std::this_thread::sleep_for(sampling_pause);
  }
  return false;
}

}  // namespace overlab::sim
