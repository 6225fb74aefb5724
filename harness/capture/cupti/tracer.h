#pragma once

#include <memory>

#include "capture/callbacks/call_feed.h"

namespace overlab::record {

/// Feeds a Recorder from CUPTI: calls from its callbacks, operations' times from its activity
/// records. CUPTI takes one subscriber, so a process has one Tracer. Make it before the first
/// CUDA call.
class Tracer {
 public:
  /// Sets the options that describe the device, and the clock, which counts from `epoch` on
  /// CLOCK_MONOTONIC; 0 is now. Throws MachineError when CUPTI refuses.
  explicit Tracer(Recorder::Options options, Apis apis = Apis::runtime, Nanos epoch = 0);
  ~Tracer();

  Recorder& recorder();

  /// Brings the times of finished operations, Trace::devices and Trace::dropped_records up to
  /// date. It does not wait for the device. Never call it while holding Recorder::lock().
  void flush();
  /// The same, but only for batches of records that are complete, so that work in flight keeps
  /// its times.
  void flush_finished();

 private:
  class Subscriber;
  std::unique_ptr<Subscriber> subscriber_;
};

}  // namespace overlab::record
