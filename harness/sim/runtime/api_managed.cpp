// Prefetches of managed memory, and advice about it.
#include "capture/record/state.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

const Block& managed_around(Request& request, const void* pointer, std::size_t size) {
  const Block* block = request.runtime.memory.find(Access{address_of(pointer), size}.extent());
  require(block != nullptr && block->memory == Memory::managed);
  return *block;
}

/// Nothing for the host.
using Destination = std::optional<int>;

#if CUDART_VERSION >= 12020
Destination destination_of(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid);
  return location.type == cudaMemLocationTypeDevice ? Destination(location.id) : std::nullopt;
}
#endif

void prefetch(Request& request, const void* pointer, std::size_t size, Destination device,
              cudaStream_t stream) {
  request.runtime.captures.check_uncapturable(request.runtime.stream(stream));
  require(size > 0);
  managed_around(request, pointer, size);
  if (device) request.runtime.require_device(*device);
  const Operation operation{.kind = device ? OperationKind::upload : OperationKind::download,
                            .host_memory = Memory::managed,
                            .amount = size};
  request.submit(stream, std::make_shared<Work>(Work{operation, Prefetch{}}));
}

void follow_advice(record::Residency& residency, ByteRange bytes, cudaMemoryAdvise advice,
                   Destination device) {
  using enum record::Residency::Advice;
  if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly) {
    residency.advise(bytes, read_mostly, advice == cudaMemAdviseSetReadMostly);
  } else if (advice == cudaMemAdviseSetAccessedBy || advice == cudaMemAdviseUnsetAccessedBy) {
    if (device) residency.advise(bytes, stays, advice == cudaMemAdviseSetAccessedBy);
  } else {
    residency.advise(bytes, stays, advice == cudaMemAdviseSetPreferredLocation && !device);
  }
}

void advise(Request& request, const void* pointer, std::size_t size, cudaMemoryAdvise advice,
            Destination device) {
  request.runtime.captures.check_unsafe_call();
  require(size > 0 && cudaMemAdviseSetReadMostly <= advice &&
          advice <= cudaMemAdviseUnsetAccessedBy);
  managed_around(request, pointer, size);
  const bool names_device =
      advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  if (device && names_device) request.runtime.require_device(*device, cudaErrorInvalidValue);
  if (auto& residency = request.runtime.recorder.state().residency) {
    follow_advice(*residency, Access{address_of(pointer), size}.extent(), advice, device);
  }
}

}  // namespace

#if CUDART_VERSION >= 12020
cudaError_t NEWEST(cudaMemPrefetchAsync, _v2)(const void* pointer, size_t size,
                                              cudaMemLocation location, unsigned flags,
                                              cudaStream_t stream) {
  // As CUPTI's struct, whose name differs between toolkits.
  const struct {
    const void* pointer;
    size_t size;
    cudaMemLocation location;
    unsigned flags;
    cudaStream_t stream;
  } params{pointer, size, location, flags, stream};
  return serve(__func__, params, [&](Request& request) {
    require(flags == 0);
    prefetch(request, pointer, size, destination_of(location), stream);
  });
}

cudaError_t NEWEST(cudaMemAdvise, _v2)(const void* pointer, size_t size, cudaMemoryAdvise advice,
                                       cudaMemLocation location) {
  return serve(__func__, [&](Request& request) {
    advise(request, pointer, size, advice, destination_of(location));
  });
}
#endif

#if CUDART_VERSION < 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device,
                                 cudaStream_t stream) {
  const Destination destination = device == cudaCpuDeviceId ? std::nullopt : Destination(device);
  return serve(__func__, cudaMemPrefetchAsync_v8000_params{pointer, size, device, stream},
               [&](Request& request) { prefetch(request, pointer, size, destination, stream); });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  const Destination destination = device == cudaCpuDeviceId ? std::nullopt : Destination(device);
  return serve(__func__,
               [&](Request& request) { advise(request, pointer, size, advice, destination); });
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, size_t size,
                                     unsigned flags) {
  return serve(__func__, [&](Request& request) {
    const StreamState& stream = request.runtime.stream(handle);
    request.runtime.captures.check_wait(stream);
    const Block& block = managed_around(request, pointer, size);
    require(block.address == address_of(pointer) && (size == 0 || size == block.size));
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && stream.kind != StreamKind::legacy));
  });
}
