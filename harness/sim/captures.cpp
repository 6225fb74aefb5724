#include "sim/captures.h"

#include <algorithm>

#include "sim/refusal.h"

namespace overlab::sim {
namespace {

void require_or_invalidate(bool holds, Capture& capture, cudaError_t error) {
  if (!holds) capture.invalidated = true;
  require(holds, error);
}

void join(StreamState& stream, const std::shared_ptr<Capture>& capture) {
  stream.capture = capture;
  if (stream.kind != StreamKind::non_blocking) capture->holds_null_stream = true;
}

}  // namespace

Capture* active_capture(const StreamState& stream) {
  return stream.capture && !stream.capture->ended ? stream.capture.get() : nullptr;
}

void Captures::begin(StreamState& stream, cudaStreamCaptureMode mode) {
  require(stream.kind != StreamKind::legacy, cudaErrorStreamCaptureUnsupported);
  require(active_capture(stream) == nullptr, cudaErrorIllegalState);
  active_.push_back(std::make_shared<Capture>(
      Capture{++count_, stream.id, this_thread().number, stream.device, mode}));
  join(stream, active_.back());
}

void Captures::end(StreamState& stream, bool joined) {
  require(active_capture(stream) != nullptr, cudaErrorIllegalState);
  Capture& capture = *stream.capture;
  require_or_invalidate(capture.origin == stream.id, capture, cudaErrorStreamCaptureUnmatched);
  capture.ended = true;
  std::erase(active_, stream.capture);
  require(capture.mode == cudaStreamCaptureModeRelaxed || capture.thread == this_thread().number,
          cudaErrorStreamCaptureWrongThread);
  require(!capture.invalidated, cudaErrorStreamCaptureInvalidated);
  require(joined, cudaErrorStreamCaptureUnjoined);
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
  std::erase_if(active_,
                [&](const auto& capture) { return capture->ended = capture->origin == stream.id; });
}

void Captures::abandon_on(int device) {
  std::erase_if(active_,
                [&](const auto& capture) { return capture->ended = capture->device == device; });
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
