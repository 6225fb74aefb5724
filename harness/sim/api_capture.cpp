#include "record/recorder.h"
#include "sim/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

bool is_mode(cudaStreamCaptureMode mode) {
  return static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed;
}

const Capture* report_status(Request& request, cudaStream_t handle,
                             cudaStreamCaptureStatus* status) {
  const StreamState& stream = request.runtime.stream(handle);
  require(!request.runtime.captures.blocks(stream), cudaErrorStreamCaptureImplicit);
  const Capture* capture = active_capture(stream);
  out(status) = cudaStreamCaptureStatusNone;
  if (capture != nullptr) {
    *status =
        capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  }
  return capture;
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return serve(__func__, cudaStreamBeginCapture_v10000_params{stream, mode}, [&](Request& request) {
    require(is_mode(mode));
    request.runtime.captures.begin(request.runtime.stream(stream), mode);
    request.perform({.kind = CallKind::capture_begin});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return serve(__func__, cudaStreamEndCapture_v10000_params{handle, graph}, [&](Request& request) {
    Runtime& runtime = request.runtime;
    if (graph != nullptr) *graph = nullptr;
    runtime.captures.end(runtime.stream(handle), runtime.recorder.capture_is_joined(handle));
    if (graph != nullptr) *graph = runtime.graphs.add({});
    request.perform({.kind = CallKind::capture_end});
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve(__func__, [&](Request& request) { report_status(request, stream, status); });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, const cudaGraphEdgeData**,
                                     size_t* count) {
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** nodes, size_t* count) {
#endif
  return serve(__func__, [&](Request& request) {
    const Capture* capture = report_status(request, stream, status);
    if (capture == nullptr) return;
    if (graph != nullptr || nodes != nullptr || count != nullptr) {
      throw Unsupported{"a look into a graph that is still being captured"};
    }
    if (id != nullptr) *id = capture->number;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return serve(__func__, [&](Request& request) {
    require(is_mode(out(mode)));
    std::swap(*mode, request.thread.capture_mode);
  });
}
