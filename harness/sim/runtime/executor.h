#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "model/order.h"
#include "sim/runtime/engine.h"
#include "sim/runtime/schedule.h"
#include "sim/runtime/stall_detector.h"
#include "sim/runtime/work.h"

namespace overlab::sim {

using Lock = std::unique_lock<std::mutex>;

/// One operation of a call.
struct Step {
  std::shared_ptr<Work> work;
  Id recorded = none;           ///< its row in the recorder's trace, unless it is hidden
  std::vector<Id> after;        ///< in a graph launch: earlier steps
  std::optional<int> priority;  ///< the trace's, which attributes may have set
  std::uint64_t removals = 0;   ///< the memory map's count when it was queued
  bool faults = false;
  bool wanted = false;  ///< it has been handed to the progress thread
};

/// The devices. They take calls in order, and carry work out as late as that order allows: when
/// the host learns that it is done. A missing wait therefore shows in the output.
///
/// It has a trace of its own for model::OrderBuilder to read, because the recorder's lacks the
/// harness's hidden calls. Callers hold the mutex; whatever takes a Lock may release it meanwhile.
class Executor {
 public:
  Executor(record::Recorder& recorder, Engine& engine, const model::DeviceModel& device,
           std::mutex& mutex);
  ~Executor();

  Id add_stream(const Stream& stream);

  /// The calling thread makes this call, and waits for whatever CUDA's rules make it wait for.
  model::Added perform(std::string_view name, Call call, std::vector<Step> steps, Lock& lock);

  /// Whether the work is done by the thread's clock. Asking takes time.
  bool query_stream(Id stream, Lock& lock);
  bool query_events(std::initializer_list<Id> events, Lock& lock);
  /// When a finished event was reached.
  Nanos time_of(Id event);
  /// The event's latest record gets the time at which these steps of a graph launch end.
  void backdate(Id event, const model::Added& launch, const std::vector<Id>& steps);

  enum class Due : std::uint8_t { host_functions, everything };
  /// Carries out work that has ended by the thread's clock, for a host that may be watching it.
  void run_due(Due due, Lock& lock);

  void drain(Lock& lock);
  /// Drains, but runs no host function that is not due yet.
  void close(Lock& lock);
  bool idle() const { return pending_.empty(); }

  /// Set by a kernel that faults. Later work has no effect.
  cudaError_t sticky_error = cudaSuccess;

 private:
  enum class Patience : std::uint8_t { endless, brief };

  model::Task task_of(Id node, Nanos now) const;
  bool query(const std::vector<Id>& nodes, Lock& lock);
  // These are copies, because asking for a node's time may retire others.
  std::vector<Id> pending_nodes() const;
  std::vector<Id> pending_host_functions() const;
  std::vector<Id> pending_before(std::vector<Id> nodes);
  /// Carries out these nodes and all that they follow. False if patience ran out.
  bool finish(const std::vector<Id>& nodes, Patience patience, Lock& lock);
  /// Only the progress thread may be given a host function.
  void carry_out(Id node, Lock& lock);
  /// The same, for anything but a host function.
  void take_effect(Id node);
  void retire(Id node);

  /// Makes the times of what has been retired final, and gives them to the recorder.
  void fix_times();
  /// The work took this long, and was planned with a guess.
  void correct_duration(Id node, Schedule::Span planned, Nanos duration);

  // In own_kernels.cpp.
  Nanos start_own_kernel(Id node, Nanos start);
  Nanos run_own_kernel(Id node, Nanos start);
  /// Carries out all that the node follows, unless a host function is among that.
  bool clear_way_to(Id node);
  /// Whether the host's one thread and all other work wait for the node, and so can change nothing.
  bool holds_up_everything(Id node) const;

  // In turns.cpp.
  void await_turn(const std::vector<Id>& awaited, Lock& lock);
  bool is_next(const std::vector<Id>& awaited, Nanos others_reached);
  std::vector<Id> held_up_threads(Lock& lock);
  std::vector<StallDetector::Seen> stopped_threads(Lock& lock);

  // The progress thread, in progress.cpp.
  void run_progress();
  /// Waits for the first of these nodes, which are due in this order.
  bool await_host_function(std::span<const Id> due, Patience patience, Lock& lock);
  void run_host_function(Id node, Lock& lock);
  Id first_to_end(const std::vector<Id>& nodes);
  /// Tells a graded program's trace that its host waits for this host function.
  void note_awaited(Id node);
  void note_slept_past(std::vector<Id> nodes);
  /// Carries out a node for a host that is taken to wait for it.
  void signal(Id next, Lock& lock);

  record::Recorder& recorder_;
  Engine& engine_;
  model::DeviceModel device_;
  std::mutex& mutex_;

  Trace trace_;
  model::OrderBuilder order_{trace_};
  Schedule schedule_{order_.graph(), device_, std::bind_front(&Executor::start_own_kernel, this)};
  std::map<Id, Step> pending_;               ///< by node; a marker's step is empty
  std::vector<Id> unfixed_;                  ///< retired, but their times may still move
  std::unordered_map<Id, Id> to_report_;     ///< by node: its row in the recorder's trace
  std::map<Id, std::vector<Id>> backdated_;  ///< by event: the nodes that give it its time
  Nanos latest_end_ = 0;
  bool closing_ = false;

  std::map<Id, const std::vector<Id>*> waiters_;  ///< by thread: what it awaits
  std::condition_variable turn_changed_;
  bool has_restless_thread_ = false;  ///< one did not stop in time, so none is waited for again

  std::set<Id> host_functions_;                   ///< those that are pending
  std::map<const void*, Nanos> last_durations_;   ///< by function or kernel, as a guess at the next
  std::unordered_set<Id> behind_host_functions_;  ///< nodes known to follow a pending one
  std::deque<Id> wanted_;                         ///< nodes that a thread is waiting for
  std::optional<std::chrono::steady_clock::time_point> running_since_;
  std::condition_variable work_arrived_;
  std::condition_variable host_function_ended_;
  bool stopping_ = false;
  std::thread progress_;
};

}  // namespace overlab::sim
