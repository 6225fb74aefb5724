#include "sim/runtime/captures.h"

#include <algorithm>
#include <utility>

#include "sim/runtime/refusal.h"

namespace overlab::sim {
namespace {

void require_or_invalidate(bool holds, Capture& capture, cudaError_t error) {
  if (!holds) capture.invalidated = true;
  require(holds, error);
}

void join(StreamState& stream, const std::shared_ptr<Capture>& capture) {
  if (std::exchange(stream.capture, capture) != capture) stream.tails.clear();
  if (stream.kind != StreamKind::non_blocking) capture->holds_null_stream = true;
}

cudaError_t verdict_on(const Capture& capture) {
  if (capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != this_thread().number) {
    return cudaErrorStreamCaptureWrongThread;
  }
  if (capture.invalidated) return cudaErrorStreamCaptureInvalidated;
  return capture.loose_ends.empty() ? cudaSuccess : cudaErrorStreamCaptureUnjoined;
}

}  // namespace

Capture* active_capture(const StreamState& stream) {
  return stream.capture && !stream.capture->ended ? stream.capture.get() : nullptr;
}

void Captures::begin(StreamState& stream, cudaStreamCaptureMode mode, cudaGraph_t graph,
                     const std::vector<Edge>& tails) {
  require(stream.kind != StreamKind::legacy, cudaErrorStreamCaptureUnsupported);
  require(active_capture(stream) == nullptr, cudaErrorIllegalState);
  if (graph == nullptr) graph = graphs_.create();
  require(!std::exchange(graphs_.at(graph).capturing, true), cudaErrorIllegalState);
  active_.push_back(std::make_shared<Capture>(
      Capture{++count_, stream.id, this_thread().number, stream.device, mode, graph}));
  join(stream, active_.back());
  follow(stream, tails, false);
}

cudaGraph_t Captures::end(StreamState& stream) {
  require(active_capture(stream) != nullptr, cudaErrorIllegalState);
  Capture& capture = *stream.capture;
  require_or_invalidate(capture.origin == stream.id, capture, cudaErrorStreamCaptureUnmatched);
  for (const Edge& tail : stream.tails) capture.loose_ends.erase(tail.from);
  const cudaError_t verdict = verdict_on(capture);
  close(capture, verdict == cudaSuccess);
  require(verdict == cudaSuccess, verdict);
  return capture.graph;
}

void Captures::close(Capture& capture, bool keep_graph) {
  capture.ended = true;
  Graph& graph = graphs_.at(capture.graph);
  graph.capturing = false;
  if (!keep_graph && !graph.embedded) graphs_.destroy(capture.graph);
  std::erase_if(active_, [](const auto& each) { return each->ended; });
}

cudaGraphNode_t Captures::append(StreamState& stream, NodeContent content) {
  Capture& capture = *stream.capture;
  const cudaGraphNode_t node = graphs_.add_node(capture.graph, std::move(content), stream.tails);
  follow(stream, {{node}}, true);
  capture.loose_ends.insert(node);
  return node;
}

void Captures::follow(StreamState& stream, const std::vector<Edge>& tails, bool replace) {
  if (replace) {
    for (const Edge& tail : std::exchange(stream.tails, {})) {
      stream.capture->loose_ends.erase(tail.from);
    }
  }
  for (const Edge& tail : tails) {
    if (!has_edge_from(stream.tails, tail.from)) stream.tails.push_back(tail);
  }
}

bool Captures::absorbs(const StreamState& stream) {
  if (stream.kind == StreamKind::legacy) {
    refuse_if_any(cudaErrorStreamCaptureImplicit, [&](const Capture& capture) {
      return capture.holds_null_stream && capture.device == stream.device;
    });
  }
  const Capture* capture = active_capture(stream);
  require(capture == nullptr || !capture->invalidated, cudaErrorStreamCaptureInvalidated);
  return capture != nullptr;
}

bool Captures::absorbs_wait(StreamState& stream, const EventState& event) {
  const bool capturing = absorbs(stream);
  if (!event.capture) {
    if (capturing) {
      require_or_invalidate(!event.recorded, *stream.capture, cudaErrorStreamCaptureIsolation);
    }
    return capturing;
  }
  if (capturing && event.capture->ended) stream.capture->invalidated = true;
  require(!event.capture->ended);
  require(!event.capture->invalidated, cudaErrorStreamCaptureInvalidated);
  require_or_invalidate(stream.kind != StreamKind::legacy, *event.capture,
                        cudaErrorStreamCaptureImplicit);
  if (capturing && stream.capture != event.capture) {
    stream.capture->invalidated = event.capture->invalidated = true;
    throw Refusal{cudaErrorStreamCaptureMerge};
  }
  join(stream, event.capture);
  follow(stream, event.tails, false);
  return true;
}

bool Captures::blocks(const StreamState& stream) const {
  return stream.kind == StreamKind::legacy && std::ranges::any_of(active_, [&](const auto& each) {
           return each->holds_null_stream && each->device == stream.device;
         });
}

void Captures::check_uncapturable(const StreamState& stream) {
  if (Capture* capture = active_capture(stream)) {
    require_or_invalidate(false, *capture, cudaErrorStreamCaptureUnsupported);
  }
  absorbs(stream);
}

void Captures::check_wait(const StreamState& stream) {
  check_uncapturable(stream);
  check_unsafe_call();
}

void Captures::check_wait(const EventState& event) {
  if (event.capture) {
    require(!event.capture->ended);
    require_or_invalidate(false, *event.capture, cudaErrorCapturedEvent);
  }
  check_unsafe_call();
}

void Captures::check_device_wait(int device) {
  refuse_if_any(cudaErrorStreamCaptureUnsupported,
                [&](const Capture& capture) { return capture.device == device; });
}

void Captures::check_unsafe_call() {
  const HostThread& thread = this_thread();
  if (active_.empty() || thread.capture_mode == cudaStreamCaptureModeRelaxed) return;
  refuse_if_any(cudaErrorStreamCaptureUnsupported, [&](const Capture& capture) {
    if (capture.thread == thread.number) return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal &&
           thread.capture_mode == cudaStreamCaptureModeGlobal;
  });
}

void Captures::abandon_from(const StreamState& stream) {
  abandon_if([&](const Capture& capture) { return capture.origin == stream.id; });
}

void Captures::abandon_on(int device) {
  abandon_if([&](const Capture& capture) { return capture.device == device; });
}

void Captures::abandon_if(const std::function<bool(const Capture&)>& doomed) {
  for (const auto& capture : std::vector(active_)) {
    if (doomed(*capture)) close(*capture, false);
  }
}

void Captures::refuse_if_any(cudaError_t error,
                             const std::function<bool(const Capture&)>& offended) {
  bool any = false;
  for (const auto& capture : active_) {
    if (offended(*capture)) any = capture->invalidated = true;
  }
  require(!any, error);
}

}  // namespace overlab::sim
