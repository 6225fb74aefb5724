// Memory that streams and graphs allocate and free in order.
#include "sim/runtime/nodes.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void allocate(Request& request, void** pointer, std::size_t size, cudaMemPool_t pool,
              StreamState& stream) {
  Runtime& runtime = request.runtime;
  out(pointer) = nullptr;
  const int device = runtime.pools.handles.at(pool).device;
  if (size == 0) return;
  if (runtime.captures.absorbs(stream)) {
    cudaMemAllocNodeParams params{.poolProps = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice, device}},
                                  .bytesize = size};
    request.capture(stream, allocation_node(runtime, stream.capture->graph, &params));
    *pointer = params.dptr;
    return;
  }
  runtime.captures.check_unsafe_call();
  const std::uint64_t address = runtime.pools.allocate(pool, size, stream.id);
  *pointer = reinterpret_cast<void*>(address);
  request.perform({.kind = CallKind::allocate_async, .stream = stream.id, .address = address});
}

void release(Request& request, const void* pointer, StreamState& stream) {
  Runtime& runtime = request.runtime;
  if (runtime.captures.absorbs(stream)) {
    request.capture(stream, runtime.graph_memory.free_node(stream.capture->graph, pointer));
    return;
  }
  runtime.captures.check_unsafe_call();
  const Block block = runtime.memory.allocated_at(address_of(pointer));
  require(block.memory != Memory::pinned);
  require(block.memory == Memory::device, cudaErrorNotSupported);
  if (block.origin == Block::Origin::graph) {
    runtime.graph_memory.release(block);
  } else {
    runtime.memory.remove(block.address);
    runtime.pools.discharge(block);
    runtime.pools.keep(block, stream.id);
  }
  request.perform({.kind = CallKind::release_async, .stream = stream.id, .address = block.address});
}

bool is_peak(cudaGraphMemAttributeType attribute) {
  require(static_cast<unsigned>(attribute) <= cudaGraphMemAttrReservedMemHigh);
  return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t handle) {
  const cudaMallocAsync_v11020_params params{pointer, size, handle};
  return serve(__func__, params, [&](Request& request) {
    StreamState& stream = request.runtime.stream(handle);
    allocate(request, pointer, size, request.runtime.pools.current_of(stream.device), stream);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t handle) {
  const cudaMallocFromPoolAsync_v11020_params params{pointer, size, pool, handle};
  return serve(__func__, params, [&](Request& request) {
    allocate(request, pointer, size, pool, request.runtime.stream(handle));
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return serve(__func__, cudaFreeAsync_v11020_params{pointer, handle}, [&](Request& request) {
    StreamState& stream = request.runtime.stream(handle);
    if (pointer != nullptr) release(request, pointer, stream);
  });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    request.runtime.graph_memory.empty_cache(device);
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    GraphMemory& memory = request.runtime.graph_memory;
    out(static_cast<std::uint64_t*>(value)) =
        is_peak(attribute) ? memory.peak(device, attribute) : memory.used_on(device);
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    require(is_peak(attribute) && out(static_cast<std::uint64_t*>(value)) == 0);
    GraphMemory& memory = request.runtime.graph_memory;
    memory.peak(device, attribute) = memory.used_on(device);
  });
}
