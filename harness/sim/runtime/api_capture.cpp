#include <algorithm>

#include "sim/runtime/request.h"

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

void show_tails(StreamState& stream) {
  stream.shown_nodes.clear();
  stream.shown_data.clear();
  for (const Edge& tail : stream.tails) {
    stream.shown_nodes.push_back(tail.from);
    stream.shown_data.push_back(tail.data);
  }
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return serve(__func__, cudaStreamBeginCapture_v10000_params{stream, mode}, [&](Request& request) {
    require(is_mode(mode));
    request.runtime.captures.begin(request.runtime.stream(stream), mode);
    request.perform({.kind = CallKind::capture_begin});
  });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* data, size_t count,
                                          cudaStreamCaptureMode mode) {
  const cudaStreamBeginCaptureToGraph_v12030_params params{stream, graph, after, data, count, mode};
  return serve(__func__, params, [&](Request& request) {
    Runtime& runtime = request.runtime;
    require(is_mode(mode));
    runtime.captures.begin(runtime.stream(stream), mode, graph,
                           runtime.graphs.edges_from(graph, after, data, count));
    request.perform({.kind = CallKind::capture_begin});
  });
}
#endif

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return serve(__func__, cudaStreamEndCapture_v10000_params{handle, graph}, [&](Request& request) {
    Runtime& runtime = request.runtime;
    if (graph != nullptr) *graph = nullptr;
    const cudaGraph_t made = runtime.captures.end(runtime.stream(handle));
    if (graph != nullptr) *graph = made;
    request.perform({.kind = CallKind::capture_end});
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve(__func__, [&](Request& request) { report_status(request, stream, status); });
}

cudaError_t NEWEST(cudaStreamGetCaptureInfo,
                   _v3)(cudaStream_t handle, cudaStreamCaptureStatus* status,
                        unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** nodes,
                        const cudaGraphEdgeData** data, size_t* count) {
  const struct {
    cudaStream_t stream;
    cudaStreamCaptureStatus* status;
    unsigned long long* id;
    cudaGraph_t* graph;
  } params{handle, status, id, graph};
  return serve(__func__, params, [&](Request& request) {
    require(nodes != nullptr || data == nullptr);
    const Capture* capture = report_status(request, handle, status);
    if (*status != cudaStreamCaptureStatusActive) return;
    StreamState& stream = request.runtime.stream(handle);
    if (id != nullptr) *id = capture->number;
    if (graph != nullptr) *graph = capture->graph;
    if (count != nullptr) *count = stream.tails.size();
    if (nodes == nullptr) return;
    show_tails(stream);
    require(data != nullptr || std::ranges::all_of(stream.shown_data, is_plain),
            cudaErrorLossyQuery);
    *nodes = stream.shown_nodes.data();
    if (data != nullptr) *data = stream.shown_data.data();
  });
}

cudaError_t NEWEST(cudaStreamUpdateCaptureDependencies,
                   _v2)(cudaStream_t handle, cudaGraphNode_t* nodes, const cudaGraphEdgeData* data,
                        size_t count, unsigned flags) {
  const struct {
    cudaStream_t stream;
    cudaGraphNode_t* nodes;
    const cudaGraphEdgeData* data;
    size_t count;
    unsigned flags;
  } params{handle, nodes, data, count, flags};
  return serve(__func__, params, [&](Request& request) {
    Runtime& runtime = request.runtime;
    StreamState& stream = runtime.stream(handle);
    require(flags <= cudaStreamSetCaptureDependencies);
    require(runtime.captures.absorbs(stream), cudaErrorIllegalState);
    runtime.captures.follow(stream,
                            runtime.graphs.edges_from(stream.capture->graph, nodes, data, count),
                            flags == cudaStreamSetCaptureDependencies);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return serve(__func__, [&](Request& request) {
    require(is_mode(out(mode)));
    std::swap(*mode, request.thread.capture_mode);
  });
}
