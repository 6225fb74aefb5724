#pragma once

#include <mutex>
#include <set>

#include "capture/record/recorder.h"
#include "lab_api/definition.h"
#include "run/runner/protocol.h"

namespace overlab::runner {

/// Holds the device back in delayed and witness rounds. It spins for a bounded time, since a gate
/// that waited for the host would deadlock a solution that synchronises.
class Delays {
 public:
  /// A delayed round holds every stream until `request.delay` from now. A witness round holds one
  /// submission for that long. Other rounds hold nothing.
  void begin(const Request& request, const lab::KernelInfo& hold, record::Recorder& recorder);
  void end();

  void before_submit(const record::Submission& submission);

 private:
  Nanos delay_for(const record::Submission& submission);

  std::mutex mutex_;  ///< the solution may submit from many threads
  Request request_;
  const void* hold_ = nullptr;
  record::Recorder* recorder_ = nullptr;
  Nanos deadline_ = 0;
  std::set<Id> held_streams_;
  Id occurrences_ = 0;
};

}  // namespace overlab::runner
