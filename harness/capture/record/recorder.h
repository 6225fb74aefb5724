#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "capture/host/guard.h"
#include "capture/record/work.h"
#include "model/trace/trace.h"

namespace overlab::record {

/// A call that is about to queue operations on a stream. Captured calls are not among them.
struct Submission {
  Id site = none;
  Id stream = none;
  Handle handle = nullptr;  ///< never null: cudaStreamLegacy and cudaStreamPerThread are spelt out
  CallKind kind = CallKind::submit;
};

struct HostWatching {
  bool managed = false;  ///< managed memory too, which only a simulated device allows
  host::Guard::Hooks hooks;
};

/// Turns CUDA calls into a Trace. CUPTI and the simulator feed it alike; any thread may call it.
class Recorder {
 public:
  /// All are optional. Only `clock`, `clamp_priority` and `changed` run under the recorder's lock;
  /// CUDA calls that the others make are hidden.
  struct Options {
    /// The calling thread's time. By default, the time since the recorder was made.
    std::function<Nanos()> clock;
    /// Asked once for each launch or kernel node that succeeded. With no answer the kernel is
    /// named after its symbol, and its bytes are unknown.
    std::function<std::optional<Work>(const Launch&)> describe;
    std::function<void(const Submission&)> before_submit;
    /// On a GPU: the call has returned, and this is its row.
    std::function<void(Id call)> after_call;
    /// Called once when the trace reaches `most_calls` calls, or as many operations.
    std::function<void()> flooded;
    std::size_t most_calls = 0;
    /// Brings a stream's priority into the device's range. By default that is -5 to 0.
    std::function<int(int)> clamp_priority;
    /// The size of the device variable at this address, or 0.
    std::function<std::uint64_t(std::uint64_t)> variable_size;
    /// The device of a context, which may be a green one. By default, the thread's current device.
    std::function<std::optional<Id>(Handle context, bool green)> device_of;
    /// Whether CUDA loads each kernel at its first launch.
    std::function<bool()> loads_lazily;
    /// A call's row, or one of its operations, is new or has changed.
    std::function<void(const Trace&, Id call, Id operation)> changed;
  };

  /// While one lives, the thread's calls leave no rows. What they create is still known.
  class Hidden {
   public:
    Hidden();
    Hidden(const Hidden&) = delete;
    Hidden& operator=(const Hidden&) = delete;
    ~Hidden();

    static bool active();
  };

  /// The trace, while nothing else can change it. Its holder may still call the recorder.
  class Locked {
   public:
    Locked(std::recursive_mutex& mutex, Trace& trace) : lock_(mutex), trace_(trace) {}

    Trace& operator*() const { return trace_; }
    Trace* operator->() const { return &trace_; }

   private:
    std::unique_lock<std::recursive_mutex> lock_;
    Trace& trace_;
  };

  explicit Recorder(Options options);
  ~Recorder();

  /// A call begins. `name` is its function's, with or without the suffixes that CUPTI adds;
  /// `params` is CUPTI's struct of its arguments, and lives until `exit`. A call that has no
  /// bearing on order or memory needs no params. `symbol` is a launch's mangled kernel name.
  void enter(std::string_view name, const void* params, std::string_view symbol = {});
  /// The thread's latest call ends with this cudaError_t or CUresult, its outputs written. Returns
  /// its row: an earlier one when it was folded into that, `none` when it is hidden. `attachment`
  /// goes to the operation or graph node that the call made or changed.
  Id exit(int result, Attachment attachment = {});
  /// For a caller that waits after `exit`: the call returns now.
  void returned(Id call);

  /// Runs `body` as a host_work call, which is whole in the trace before `body` begins, and
  /// returns its row. Inside a stream's host function it adds to that operation, and returns
  /// `none`.
  Id host_work(Work work, const std::function<void()>& body);
  /// Runs `body` as a sleep call, and returns its row, which is added or folded afterwards.
  Id sleep(std::string_view name, const std::function<void()>& body);
  /// Runs `body` as this host_function operation. It is timed, and its calls are marked.
  void run_host_function(Id operation, const std::function<void()>& body);
  /// Gives an operation that has run the accesses that it was seen to make, in place of a guess.
  /// An access to memory that has been released by now must say what kind that was.
  void set_footprint(Id operation, std::vector<Access> accesses);
  /// Changes an operation's row, and lets `changed` know.
  void amend(Id operation, const std::function<void(Operation&)>& change);

  /// While on, a pinned upload's source is sampled, and a change adds a `noticed` operation.
  void watch_sources(bool on);
  /// Records the host's own reads and writes of pinned memory that work in flight is using. It
  /// cannot be switched on again. Without the guard's library, it watches sources instead.
  void watch_host(bool on, const HostWatching& how = {});
  /// For a simulated device that has worked on such memory: protects it again.
  void resume_watching();
  /// Marks either end of a phase: looks at watched sources a last time, and returns the number of
  /// calls. The rows so far change no more, but for their operations' times and host functions.
  Id settle();

  Nanos now() const;
  Locked lock();
  /// The attachment of an operation, which the recorder then lets go of.
  Attachment take_attachment(Id operation);

  /// `none` for a handle that is not alive. Null is the legacy stream of the thread's device.
  Id stream_id(Handle stream);
  Id current_device();
  void set_current_device(Id device);

  void add_variable(std::string name, const Allocation& place);
  /// The allocation that holds this byte.
  std::optional<Allocation> find_allocation(std::uint64_t address) const;
  /// Registered memory that begins within these bytes.
  std::optional<Allocation> find_registered(std::uint64_t begin, std::uint64_t end) const;
  std::vector<Allocation> allocations() const;

  /// The recorder's tables, for the CUPTI layer and the simulator.
  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace overlab::record
