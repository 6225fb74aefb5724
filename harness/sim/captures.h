#pragma once

#include <vector>

#include "sim/host_thread.h"
#include "sim/streams.h"

namespace overlab::sim {

struct Capture {
  Id number = none;
  Id origin = none;  ///< the stream that began it
  Id thread = none;
  int device = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  bool invalidated = false;
  bool ended = false;
  bool holds_null_stream = false;  ///< one of its streams is a blocking one
};

/// The capture that a stream is part of now, or null.
Capture* active_capture(const StreamState& stream);

/// What may and may not be done while streams are captured. Each check that fails refuses the
/// call, and invalidates the captures that it offended. The graphs' nodes are the recorder's.
class Captures {
 public:
  void begin(StreamState& stream, cudaStreamCaptureMode mode);
  /// `joined` says whether all the captured work leads back to this stream.
  void end(StreamState& stream, bool joined);

  /// Something is put on the stream. True if it goes into a graph instead of running.
  bool absorbs(const StreamState& stream);
  /// The same, for a wait, which may draw the stream into the event's capture.
  bool absorbs_wait(StreamState& stream, const EventState& event);

  /// Something is put on the stream that no graph can hold.
  void check_uncapturable(const StreamState& stream);

  /// Whether using this stream would wait for one that is being captured.
  bool blocks(const StreamState& stream) const;

  /// The host waits for the stream, the event or the device, or asks after it.
  void check_wait(const StreamState& stream);
  void check_wait(const EventState& event);
  void check_device_wait(int device);
  /// The call is one that CUDA deems unsafe during a capture, such as an allocation.
  void check_unsafe_call();

  /// The stream is destroyed, or the device reset.
  void abandon_from(const StreamState& stream);
  void abandon_on(int device);

 private:
  void refuse_if_any(cudaError_t error, const std::function<bool(const Capture&)>& offended);

  std::vector<std::shared_ptr<Capture>> active_;
  Id count_ = 0;
};

}  // namespace overlab::sim
