#pragma once

#include <deque>
#include <map>
#include <set>

#include "capture/host/pages.h"
#include "capture/record/flights.h"
#include "capture/record/recorder.h"
#include "capture/record/result_trap.h"
#include "capture/record/staged_sources.h"

namespace overlab::record {

/// Has the guard protect what is in flight, and turns the touches that it saw into operations of
/// the host's. Whether they came too soon is for the analysis to say. All of it needs the
/// recorder's lock, but for `enter` and `resume`.
class HostWatch final : Flights::Listener {
 public:
  HostWatch(Recorder::State& state, host::Guard& guard, const HostWatching& how);

  // The steps of a call, in order. One that is hidden has only `enter` and `exit`.
  void enter() { guard_.enter_cuda(); }
  void begin(CallKind kind);
  void submits(const Request& request);
  void exit();
  /// Its row is about to be written.
  void observe(Call& call, const std::vector<Operation>& operations);

  void begin_host_function();
  /// It can tell the host so by a flag.
  void host_function_began(Id operation) { flights_.land(operation); }
  /// The calling thread's host function is about to end.
  void end_host_function(Work& work);

  /// The operation's accesses have changed.
  void update(Id operation) { flights_.update(operation); }
  /// Managed bytes have gone to a device, or come back.
  void moved(ByteRange bytes) { flights_.announce(host::pages_of(bytes)); }
  /// The bytes are about to be freed.
  void forget(ByteRange bytes);
  /// Protects the pages that a simulated device has opened.
  void resume() { guard_.close_again(); }

  /// Writes the touches so far, and protects the pages that they left open.
  void collect();
  /// Collects for the last time.
  void stop();

 private:
  struct Read {
    Id row = none;
    Access access;
  };
  struct Toucher {
    Id number = none;        ///< of a thread that has made no call
    std::deque<Read> reads;  ///< the latest first; they may yet turn out to be waits
  };

  void changed(ByteRange bytes, host::Busy busy) override;
  void expects_write(ByteRange bytes) override { guard_.keep_old_values(bytes); }
  void may_know(ByteRange bytes) override { guard_.forget_old_values(bytes); }

  void note(const host::Touch& touch);
  void note_managed_use(const host::Touch& touch);
  void note_wait(const host::Touch& touch);
  /// The thread has waited, at that site, for the work that writes this flag.
  void learn_from(std::uint64_t flag, pthread_t thread, Id site);
  Id add_row(std::string_view name, pthread_t handle, Id site, std::vector<Access> accesses,
             Id awaited = none);
  void open(const ResultTrap::Verdict& trap);

  Recorder::State& state_;
  host::Guard& guard_;
  Flights flights_;
  StagedSources staged_;
  ResultTrap trap_;
  std::map<pthread_t, Toucher> touchers_;
  std::set<Id> polling_sites_;
};

}  // namespace overlab::record
