// A simulated wait takes no real time, so one thread could return from all of its waits before
// another had begun, and take every job from a shared queue. Waits therefore return in the order
// of their virtual times, as they would on a GPU.
#include <algorithm>
#include <limits>

#include "sim/runtime/executor.h"
#include "sim/runtime/host_thread.h"
#include "sim/runtime/stall_detector.h"

namespace overlab::sim {
namespace {

constexpr std::chrono::microseconds turn_interval{100};
/// In case a thread that seems to be getting on is in fact waiting for this one.
constexpr std::chrono::milliseconds patience{500};

constexpr Nanos never = std::numeric_limits<Nanos>::max();

}  // namespace

void Executor::await_turn(const std::vector<Id>& awaited, Lock& lock) {
  if (!solution_is_starting_a_thread() && !solution_has_several_threads()) return;
  const auto is_pending = [&](Id node) { return pending_.contains(node); };
  const Id self = this_thread().number;
  waiters_[self] = &awaited;
  turn_changed_.notify_all();

  StallDetector detector;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (std::ranges::any_of(awaited, is_pending) && std::chrono::steady_clock::now() < deadline) {
    // Asked first, so that a thread which starts meanwhile is seen one way or the other.
    if (!solution_is_starting_a_thread()) {
      detector.look();
      Nanos reached = never;
      for (const auto& [thread, clock] : detector.moving()) {
        if (!waiters_.contains(thread)) reached = std::min(reached, clock);
      }
      if (is_next(awaited, reached)) break;
    }
    turn_changed_.wait_for(lock, turn_interval);
  }
  waiters_.erase(self);
}

/// Whether this wait ends by the time that the running threads have reached, and no other earlier.
bool Executor::is_next(const std::vector<Id>& awaited, Nanos others_reached) {
  const auto ends_by = [&](const std::vector<Id>& nodes, Nanos time) {
    return std::ranges::all_of(nodes, [&](Id node) { return schedule_.ends_by(node, time); });
  };
  if (others_reached != never && !ends_by(awaited, others_reached)) return false;
  Nanos end = 0;
  for (const Id node : awaited) end = std::max(end, schedule_.span(node).end);
  return std::ranges::none_of(waiters_,
                              [&](const auto& other) { return ends_by(*other.second, end - 1); });
}

}  // namespace overlab::sim
