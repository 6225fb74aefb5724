// The executor's own thread. It runs every host function, as CUDA's thread does, and it carries
// work out for a host that waits without making a call. That adds no edge to the order.
#include <algorithm>

#include "capture/record/recorder.h"
#include "sim/runtime/clocks.h"
#include "sim/runtime/executor.h"
#include "sim/runtime/host_order.h"
#include "sim/runtime/host_thread.h"
#include "sim/runtime/idle_loop.h"
#include "sim/runtime/stall_detector.h"

namespace overlab::sim {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::microseconds look_interval{500};
/// How long a query or a sleep waits for a host function, which may be waiting for it in turn.
constexpr std::chrono::milliseconds brief_patience{100};

/// CPU time without a call after which a thread is taken to watch memory that the device writes.
constexpr Nanos awaiting_memory = 50 * millisecond;

/// A device with a delay leaves a stalled host this long, so that a wait with a time limit runs
/// out. After the first time it only has to tell a wait from a stretch of work.
constexpr Nanos first_patience = 250 * millisecond;
constexpr Nanos later_patience = 20 * millisecond;

/// How long a wait leaves a host function to threads that neither stall nor move their clocks.
constexpr std::chrono::seconds other_threads_patience{1};

}  // namespace

void Executor::run_progress() {
  StallDetector detector;
  std::size_t signalled = 0;  // host functions run since the host last made a call
  std::size_t calls = 0;
  Nanos patience = first_patience;
  Clock::time_point last_moved = Clock::now();
  Lock lock(mutex_);
  while (!stopping_) {
    if (!wanted_.empty()) {
      const Id node = wanted_.front();
      wanted_.pop_front();
      carry_out(node, lock);
      detector.reset();
      continue;
    }
    if (idle()) {
      work_arrived_.wait(lock);
      continue;
    }
    work_arrived_.wait_for(lock, look_interval);
    if (!wanted_.empty() || idle()) continue;
    if (std::exchange(calls, trace_.calls.size()) != calls) signalled = 0;

    const StallDetector::Stall stall = detector.look();
    if (!(stall.asleep || stall.spinning > StallDetector::long_spin)) {
      last_moved = Clock::now();
      continue;
    }
    if (device_.delay > 0) {
      const Nanos stalled = stall.asleep ? (Clock::now() - last_moved).count() : stall.spinning;
      if (stalled < (host_clocks() == HostClocks::hurried ? patience : later_patience)) continue;
      patience = later_patience;
    }
    if (!host_functions_.empty()) {
      const Id host = detector.threads().front().thread;
      if (host_order::has_lone_thread() && (stall.asleep || is_in_idle_loop(host))) {
        note_awaited(first_to_end(pending_host_functions()));
      }
      // One at a time, so that the host's clock goes no further than the one that it waits for,
      // until it is plain that the host is waiting for many.
      for (std::size_t left = 1 + signalled / 8; left > 0 && !host_functions_.empty(); --left) {
        signal(first_to_end(pending_host_functions()), lock);
        ++signalled;
      }
      detector.reset();
      last_moved = Clock::now();
    } else if (device_.delay > 0 && !stall.asleep) {
      signal(first_to_end(pending_nodes()), lock);
    } else if (stall.spinning > awaiting_memory) {
      finish({pending_.begin()->first}, Patience::endless, lock);
    }
  }
}

bool Executor::await_host_function(std::span<const Id> due, Patience patience, Lock& lock) {
  const Id node = due.front();
  if (patience == Patience::endless && this_thread().doing != HostThread::Doing::nothing) {
    // Another thread may be waiting for a flag that the function sets. Run now, it would tell that
    // thread of the future, so it is left until they stall or their clocks reach it.
    const auto doing = this_thread().doing.exchange(HostThread::Doing::nothing);
    const auto deadline = Clock::now() + other_threads_patience;
    while (pending_.contains(node) && solution_has_a_thread() && Clock::now() < deadline) {
      host_function_ended_.wait_for(lock, look_interval);
    }
    this_thread().doing = doing;
    if (!pending_.contains(node)) return true;
  }
  if (!pending_.at(node).wanted) {
    // All at once when no other thread can be watching: on a busy machine each hand-over is slow.
    for (const Id each : solution_has_several_threads() ? due.first(1) : due) {
      const auto found = pending_.find(each);
      if (found != pending_.end() && !std::exchange(found->second.wanted, true)) {
        wanted_.push_back(each);
      }
    }
    work_arrived_.notify_one();
  }
  while (pending_.contains(node)) {
    if (patience == Patience::brief && running_since_ &&
        Clock::now() > *running_since_ + brief_patience) {
      return false;
    }
    host_function_ended_.wait_for(lock, brief_patience);
  }
  return true;
}

void Executor::run_host_function(Id node, Lock& lock) {
  if (closing_) {
    retire(node);
    return host_function_ended_.notify_all();
  }
  const Step step = pending_.at(node);
  const auto& function = std::get<HostFunction>(step.work->effect);
  const Schedule::Span planned = schedule_.rough_span(node);
  const cudaError_t status = sticky_error;
  HostThread& thread = this_thread();
  thread.in_host_function = true;
  thread.clock = planned.start;
  running_since_ = Clock::now();

  lock.unlock();
  if (step.recorded == none) {
    const record::Recorder::Hidden hidden;
    function.run(status);
  } else {
    recorder_.run_host_function(step.recorded, [&] { function.run(status); });
  }
  lock.lock();

  const Nanos duration = std::max(thread.clock - planned.start,
                                  model::nominal_duration(step.work->operation, device_));
  last_durations_[function.identity()] = duration;
  correct_duration(node, planned, duration);
  thread.in_host_function = false;
  running_since_.reset();
  retire(node);
  host_function_ended_.notify_all();
}

Id Executor::first_to_end(const std::vector<Id>& nodes) {
  return std::ranges::min(nodes, {}, [&](Id node) { return schedule_.span(node).end; });
}

void Executor::note_awaited(Id node) {
  const auto step = pending_.find(node);
  if (step != pending_.end()) host_order::note_awaited(step->second.recorded);
}

/// A loop that sleeps until a flag is set needs the first host function that ends meanwhile, at
/// least. A loop that queries needs only what it asks about.
void Executor::note_slept_past(std::vector<Id> nodes) {
  if (!host_order::has_lone_thread() || this_thread().unanswered > 0) return;
  std::erase_if(nodes, [&](Id node) { return !host_functions_.contains(node); });
  if (!nodes.empty()) note_awaited(first_to_end(nodes));
}

void Executor::signal(Id next, Lock& lock) {
  std::vector<Id> before;
  for (const model::Edge& edge : order_.graph().edges_into(next)) before.push_back(edge.from);
  finish(before, Patience::endless, lock);

  begin_signal();
  finish({next}, Patience::endless, lock);
  end_signal(schedule_.span(next).end);
}

}  // namespace overlab::sim
