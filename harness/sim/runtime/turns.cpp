// A simulated wait takes no real time, so one thread could return from all of its waits before
// another had begun, and take every job from a shared queue. Waits therefore return in the order
// of their virtual times, as they would on a GPU.
#include <algorithm>
#include <limits>

#include "sim/runtime/executor.h"
#include "sim/runtime/host_order.h"
#include "sim/runtime/host_thread.h"
#include "sim/runtime/idle_loop.h"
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
      for (const StallDetector::Seen& seen : detector.threads()) {
        if (seen.stalled() || waiters_.contains(seen.thread)) continue;
        reached = std::min(reached, seen.clock);
      }
      if (is_next(awaited, reached)) break;
    }
    turn_changed_.wait_for(lock, turn_interval);
  }
  if (host_order::is_started()) host_order::note_holding_up(held_up_threads(lock));
  waiters_.erase(self);
}

/// If every thread that is not in a wait has come to a stop, only a wait's return can set it going.
std::vector<Id> Executor::held_up_threads(Lock& lock) {
  // A look is not instant, so during one a thread may wake another and then stop.
  if (stopped_threads(lock).empty()) return {};
  const std::vector<StallDetector::Seen> stopped = stopped_threads(lock);
  if (!host_functions_.empty()) return {};  // which may be what they wait for
  std::vector<Id> threads;
  for (const StallDetector::Seen& seen : stopped) {
    if (seen.state == StallDetector::State::spinning && !is_in_idle_loop(seen.thread)) return {};
    threads.push_back(seen.thread);
  }
  return threads;
}

/// Lets the threads that are not in a wait run until they stop. Empty if one of them does not.
std::vector<StallDetector::Seen> Executor::stopped_threads(Lock& lock) {
  using Seen = StallDetector::Seen;
  using State = StallDetector::State;
  StallDetector detector;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_restless_thread_) {
    if (!solution_is_starting_a_thread()) {
      detector.look();
      std::vector<Seen> others = detector.threads();
      std::erase_if(others, [&](const Seen& seen) { return waiters_.contains(seen.thread); });
      if (std::ranges::count(others, State::polling, &Seen::state) > 0) break;
      if (std::ranges::count(others, State::moving, &Seen::state) == 0) return others;
    }
    turn_changed_.wait_for(lock, turn_interval);
    has_restless_thread_ = std::chrono::steady_clock::now() > deadline;
  }
  return {};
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
