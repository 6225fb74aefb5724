#include <algorithm>

#include "sim/runtime/clocks.h"
#include "sim/runtime/nodes.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void create_stream(Request& request, cudaStream_t* stream, unsigned flags, int priority) {
  require(stream != nullptr && flags <= cudaStreamNonBlocking);
  const auto kind = flags == cudaStreamDefault ? StreamKind::blocking : StreamKind::non_blocking;
  const model::DeviceModel& device = request.runtime.options.device;
  priority = std::clamp(priority, device.greatest_priority, device.least_priority);
  *stream = request.runtime.streams.add(request.runtime.make_stream(kind, priority));
  request.perform({.kind = CallKind::stream_create});
}

void create_event(Request& request, cudaEvent_t* event, unsigned flags) {
  constexpr unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require(event != nullptr && (flags & ~known) == 0);
  require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
  *event = request.runtime.events.add({request.runtime.next_id++, request.thread.device, flags});
  request.perform({.kind = CallKind::event_create});
}

void record_event(Request& request, cudaEvent_t handle, cudaStream_t on, unsigned flags) {
  EventState& event = request.runtime.events.at(handle);
  StreamState& stream = request.runtime.stream(on);
  require(event.device == stream.device, cudaErrorInvalidResourceHandle);
  require(flags <= cudaEventRecordExternal);
  const bool captured = request.runtime.captures.absorbs(stream);
  if (flags == cudaEventRecordExternal) {
    require(captured, cudaErrorIllegalState);
    request.capture(stream, record_node(request.runtime, handle));
    return;
  }
  event.note_record(captured ? stream.capture : nullptr, stream.tails);
  request.perform({.kind = captured ? CallKind::other : CallKind::event_record,
                   .captured = captured,
                   .stream = stream.id,
                   .event = event.id});
}

/// CUDA answers few questions about a stream that is being captured.
const StreamState& uncaptured(Request& request, cudaStream_t handle) {
  const StreamState& stream = request.runtime.stream(handle);
  request.runtime.captures.check_uncapturable(stream);
  return stream;
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return serve(__func__, cudaStreamCreate_v3020_params{stream},
               [&](Request& request) { create_stream(request, stream, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return serve(__func__, cudaStreamCreateWithFlags_v5000_params{stream, flags},
               [&](Request& request) { create_stream(request, stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serve(__func__, cudaStreamCreateWithPriority_v5050_params{stream, flags, priority},
               [&](Request& request) { create_stream(request, stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve(__func__, cudaStreamDestroy_v5050_params{stream}, [&](Request& request) {
    request.runtime.captures.abandon_from(request.runtime.streams.at(stream));
    request.runtime.streams.remove(stream);
    request.perform({.kind = CallKind::stream_destroy});
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return serve(__func__, cudaStreamSynchronize_v3020_params{handle}, [&](Request& request) {
    const StreamState& stream = request.runtime.stream(handle);
    request.runtime.captures.check_wait(stream);
    request.perform({.kind = CallKind::stream_sync, .stream = stream.id});
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  if (skips_query(handle)) return cudaErrorNotReady;
  return serve(__func__, cudaStreamQuery_v3020_params{handle}, [&](Request& request) {
    const StreamState& stream = request.runtime.stream(handle);
    request.runtime.captures.check_wait(stream);
    if (!request.runtime.executor.query_stream(stream.id, request.lock)) {
      request.answer(cudaErrorNotReady);
    }
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t awaited, unsigned flags) {
  const cudaStreamWaitEvent_v3020_params params{handle, awaited, flags};
  return serve(__func__, params, [&](Request& request) {
    StreamState& stream = request.runtime.stream(handle);
    const EventState& event = request.runtime.events.at(awaited);
    require(flags <= cudaEventWaitExternal);
    if (flags == cudaEventWaitExternal) {
      require(request.runtime.captures.absorbs(stream), cudaErrorIllegalState);
      request.capture(stream, wait_node(request.runtime, awaited));
      return;
    }
    const bool captured = request.runtime.captures.absorbs_wait(stream, event);
    request.perform({.kind = captured ? CallKind::other : CallKind::stream_wait,
                     .captured = captured,
                     .stream = stream.id,
                     .event = event.id});
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serve(__func__, [&](Request& request) {
    const bool blocking = uncaptured(request, stream).kind != StreamKind::non_blocking;
    out(flags) = blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serve(__func__, [&](Request& request) {
    out(priority) = request.runtime.stream(stream).attributes.priority();
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return serve(__func__, [&](Request& request) { out(id) = uncaptured(request, stream).id; });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serve(__func__,
               [&](Request& request) { out(device) = uncaptured(request, stream).device; });
}
#endif

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return serve(__func__, cudaEventCreate_v3020_params{event},
               [&](Request& request) { create_event(request, event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve(__func__, cudaEventCreateWithFlags_v3020_params{event, flags},
               [&](Request& request) { create_event(request, event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve(__func__, cudaEventDestroy_v3020_params{event}, [&](Request& request) {
    request.runtime.events.remove(event);
    request.perform({.kind = CallKind::event_destroy});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return serve(__func__, cudaEventRecord_v3020_params{event, stream},
               [&](Request& request) { record_event(request, event, stream, 0); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve(__func__, cudaEventRecordWithFlags_v11010_params{event, stream, flags},
               [&](Request& request) { record_event(request, event, stream, flags); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return serve(__func__, cudaEventSynchronize_v3020_params{handle}, [&](Request& request) {
    const EventState& event = request.runtime.events.at(handle);
    request.runtime.captures.check_wait(event);
    request.perform({.kind = CallKind::event_sync, .event = event.id});
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  if (skips_query(handle)) return cudaErrorNotReady;
  return serve(__func__, cudaEventQuery_v3020_params{handle}, [&](Request& request) {
    const EventState& event = request.runtime.events.at(handle);
    request.runtime.captures.check_wait(event);
    if (!request.runtime.executor.query_events({event.id}, request.lock)) {
      request.answer(cudaErrorNotReady);
    }
  });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  // CUPTI's struct for this call changes its name between toolkits, but not its layout.
  const struct {
    float* ms;
    cudaEvent_t start;
    cudaEvent_t end;
  } params{ms, start, end};
  return serve(__func__, params, [&](Request& request) {
    require(ms != nullptr);
    const EventState first = request.runtime.events.at(start);
    const EventState last = request.runtime.events.at(end);
    for (const EventState* event : {&first, &last}) {
      require(event->recorded && (event->flags & cudaEventDisableTiming) == 0 &&
                  event->device == first.device,
              cudaErrorInvalidResourceHandle);
      if (event->capture)
        throw Refusal{event->capture->ended ? cudaErrorInvalidValue : cudaErrorCapturedEvent};
    }
    Executor& executor = request.runtime.executor;
    if (!executor.query_events({first.id, last.id}, request.lock)) {
      return request.answer(cudaErrorNotReady);
    }
    *ms = static_cast<float>(to_ms(executor.time_of(last.id) - executor.time_of(first.id)));
  });
}
