#pragma once

#include <set>
#include <vector>

#include "sim/runtime/graphs.h"
#include "sim/runtime/host_thread.h"
#include "sim/runtime/streams.h"

namespace overlab::sim {

struct Capture {
  Id number = none;
  Id origin = none;  ///< the stream that began it
  Id thread = none;
  int device = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  cudaGraph_t graph = nullptr;
  std::set<cudaGraphNode_t> loose_ends;  ///< captured nodes that nothing follows yet
  bool invalidated = false;
  bool ended = false;
  bool holds_null_stream = false;  ///< one of its streams is a blocking one
};

/// The capture that a stream is part of now, or null.
Capture* active_capture(const StreamState& stream);

/// What may and may not be done while streams are captured. Each check that fails refuses the
/// call, and invalidates the captures that it offended.
class Captures {
 public:
  explicit Captures(Graphs& graphs) : graphs_(graphs) {}

  /// With no graph it captures into a new one. A capture that fails destroys its graph.
  void begin(StreamState& stream, cudaStreamCaptureMode mode, cudaGraph_t graph = nullptr,
             const std::vector<Edge>& tails = {});
  cudaGraph_t end(StreamState& stream);

  /// Adds a node at the end of a stream that is being captured.
  cudaGraphNode_t append(StreamState& stream, NodeContent content);
  /// Adds to what the stream's next node follows, or replaces that.
  void follow(StreamState& stream, const std::vector<Edge>& tails, bool replace);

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

  void abandon_if(const std::function<bool(const Capture&)>& doomed);
  void close(Capture& capture, bool keep_graph);

  Graphs& graphs_;
  std::vector<std::shared_ptr<Capture>> active_;
  Id count_ = 0;
};

}  // namespace overlab::sim
