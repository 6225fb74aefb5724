#pragma once

#include <map>
#include <set>

#include "capture/record/flights.h"
#include "capture/record/recorder.h"
#include "capture/record/staged_sources.h"

namespace overlab::record {

/// Has the guard protect what is in flight, and turns the touches that it saw into operations of
/// the host's. Whether they came too soon is for the analysis to say. All of it needs the
/// recorder's lock.
class HostWatch {
 public:
  HostWatch(Recorder::State& state, host::Guard& guard, const HostWatching& how);

  /// Writes the touches so far, and protects the pages that they left open.
  void collect();
  /// The calling thread's host function is about to end.
  void end_host_function(Work& work);
  /// Collects for the last time.
  void stop();

  host::Guard& guard;
  Flights flights;
  StagedSources staged;

 private:
  struct Toucher {
    Id number = none;     ///< of a thread that has made no call
    Id last_read = none;  ///< a call
  };

  void note(const host::Touch& touch);
  void note_wait(const host::Touch& touch);
  /// The host has waited for the work that writes this flag. Returns that operation, or `none`.
  Id learn_from(std::uint64_t flag);

  Recorder::State& state_;
  std::map<pthread_t, Toucher> touchers_;
  std::set<Id> polling_sites_;
  bool has_waited_ = false;  ///< during this collection
};

}  // namespace overlab::record
