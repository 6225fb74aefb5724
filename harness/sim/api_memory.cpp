#include "sim/registry.h"
#include "sim/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// The driver cuts small blocks from memory that it already has. These times are an H200's.
Nanos allocation_time(const Block& block) {
  if (block.size <= 1 << 20) return 10 * microsecond;
  return block.memory == Memory::pinned ? 3 * millisecond : 400 * microsecond;
}

void add_block(Request& request, Block& block) {
  block.device = request.thread.device;
  if (block.origin == Block::Origin::allocated)
    block.address = request.runtime.memory.reserve(block);
  request.runtime.memory.add(block);
  request.thread.clock += allocation_time(block);
  request.perform({.kind = CallKind::allocate, .address = block.address, .size = block.size});
}

void allocate(Request& request, void** pointer, Block block) {
  require(pointer != nullptr);
  request.runtime.captures.check_unsafe_call();
  if (block.size > 0) add_block(request, block);
  *pointer = reinterpret_cast<void*>(block.address);
}

void release(Request& request, Block block) {
  Runtime& runtime = request.runtime;
  runtime.captures.check_unsafe_call();
  runtime.memory.remove(block.address);
  request.perform({.kind = CallKind::release,
                   .device = static_cast<Id>(block.device),
                   .address = block.address,
                   .size = block.size});
  runtime.pools.discharge(block);
  runtime.memory.unreserve(block, runtime.executor.idle());
}

/// The block that an allocating call returned this pointer for.
const Block& allocated_at(Request& request, const void* pointer, bool pinned) {
  const Block* block = request.runtime.memory.find(address_of(pointer));
  require(block != nullptr && block->address == address_of(pointer) &&
          block->origin == Block::Origin::allocated && (block->memory == Memory::pinned) == pinned);
  return *block;
}

const Block& pinned_around(Request& request, const void* pointer) {
  const Block* block = request.runtime.memory.find(address_of(pointer));
  require(block != nullptr && block->memory == Memory::pinned);
  return *block;
}

void require_managed(Request& request, const void* pointer, std::size_t size) {
  const Block* block = request.runtime.memory.find(address_of(pointer));
  require(block != nullptr && block->memory == Memory::managed &&
          block->holds(address_of(pointer), size));
}

void allocate_async(Request& request, void** pointer, std::size_t size, cudaMemPool_t pool,
                    const StreamState& stream) {
  out(pointer) = nullptr;
  const bool captured = request.runtime.captures.absorbs(stream);
  if (!captured) request.runtime.captures.check_unsafe_call();
  if (size == 0) return;
  // A graph's memory is its own for good, so it takes none that queued work may still use.
  const std::uint64_t address =
      request.runtime.pools.allocate(pool, size, captured ? none : stream.id);
  *pointer = reinterpret_cast<void*>(address);
  request.perform({.kind = CallKind::allocate_async,
                   .captured = captured,
                   .stream = stream.id,
                   .address = address});
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return serve(__func__, cudaMalloc_v3020_params{pointer, size},
               [&](Request& request) { allocate(request, pointer, {.size = size}); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  const cudaMallocPitch_v3020_params params{pointer, pitch, width, height};
  return serve(__func__, params, [&](Request& request) {
    out(pitch) = (width + 511) / 512 * 512;
    std::uint64_t size = 0;
    require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &size),
            cudaErrorMemoryAllocation);
    allocate(request, pointer, {.size = size});
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return serve(__func__, cudaMallocManaged_v6000_params{pointer, size, flags},
               [&](Request& request) {
                 require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
                 allocate(request, pointer, {.size = size, .memory = Memory::managed});
               });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return serve(__func__, cudaMallocHost_v3020_params{pointer, size}, [&](Request& request) {
    allocate(request, pointer, {.size = size, .memory = Memory::pinned});
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return serve(__func__, cudaHostAlloc_v3020_params{pointer, size, flags}, [&](Request& request) {
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    allocate(request, pointer, {.size = size, .memory = Memory::pinned, .flags = flags});
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return serve(__func__, cudaHostRegister_v4000_params{pointer, size, flags},
               [&](Request& request) {
                 require(pointer != nullptr && size > 0 && flags < 2 * cudaHostRegisterReadOnly);
                 const Block* known = request.runtime.memory.find(address_of(pointer));
                 require(known == nullptr || known->origin == Block::Origin::registered);
                 require(!request.runtime.memory.overlaps(address_of(pointer), size),
                         cudaErrorHostMemoryAlreadyRegistered);
                 request.runtime.captures.check_unsafe_call();
                 Block block{.address = address_of(pointer),
                             .size = size,
                             .memory = Memory::pinned,
                             .origin = Block::Origin::registered,
                             .flags = flags};
                 add_block(request, block);
               });
}

cudaError_t cudaFree(void* pointer) {
  return serve(__func__, cudaFree_v3020_params{pointer}, [&](Request& request) {
    if (pointer != nullptr) release(request, allocated_at(request, pointer, false));
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve(__func__, cudaFreeHost_v3020_params{pointer}, [&](Request& request) {
    if (pointer != nullptr) release(request, allocated_at(request, pointer, true));
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve(__func__, cudaHostUnregister_v4000_params{pointer}, [&](Request& request) {
    require(pointer != nullptr);
    const Block* block = request.runtime.memory.find(address_of(pointer));
    require(block != nullptr, cudaErrorHostMemoryNotRegistered);
    require(block->origin == Block::Origin::registered && block->address == address_of(pointer));
    release(request, *block);
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t handle) {
  return serve(__func__, cudaMallocAsync_v11020_params{pointer, size, handle},
               [&](Request& request) {
                 const StreamState& stream = request.runtime.stream(handle);
                 allocate_async(request, pointer, size,
                                request.runtime.pools.current_of(stream.device), stream);
               });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t handle) {
  const cudaMallocFromPoolAsync_v11020_params params{pointer, size, pool, handle};
  return serve(__func__, params, [&](Request& request) {
    allocate_async(request, pointer, size, pool, request.runtime.stream(handle));
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return serve(__func__, cudaFreeAsync_v11020_params{pointer, handle}, [&](Request& request) {
    const StreamState& stream = request.runtime.stream(handle);
    if (pointer == nullptr) return;
    const Block block = allocated_at(request, pointer, false);
    require(block.memory == Memory::device, cudaErrorNotSupported);
    const bool captured = request.runtime.captures.absorbs(stream);
    if (!captured) {
      request.runtime.memory.remove(block.address);
      request.runtime.pools.discharge(block);
      request.runtime.pools.keep(block, stream.id);
    }
    request.perform({.kind = CallKind::release_async,
                     .captured = captured,
                     .stream = stream.id,
                     .address = block.address});
  });
}

cudaError_t cudaHostGetDevicePointer(void** mapped, void* pointer, unsigned flags) {
  const cudaHostGetDevicePointer_v3020_params params{mapped, pointer, flags};
  return serve(__func__, params, [&](Request& request) {
    require(flags == 0);
    pinned_around(request, pointer);
    out(mapped) = pointer;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve(__func__, [&](Request& request) {
    out(flags) = pinned_around(request, pointer).flags | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve(__func__, [&](Request& request) {
    cudaPointerAttributes& found = out(attributes) = {};
    const Block* block = request.runtime.memory.find(address_of(pointer));
    found.device = block != nullptr ? block->device : cudaInvalidDeviceId;
    found.hostPointer = const_cast<void*>(pointer);
    if (block == nullptr) return;
    found.devicePointer = found.hostPointer;
    found.type = block->memory == Memory::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    if (block->memory == Memory::device) {
      found.type = cudaMemoryTypeDevice;
      found.hostPointer = nullptr;
    }
  });
}

// A variable's bytes are those of its stand-in on the host, which is what a kernel's body reads.
cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return serve(__func__, cudaGetSymbolAddress_v3020_params{pointer, symbol}, [&](Request& request) {
    const std::size_t size = Registry::instance().size_of(symbol);
    require(size > 0, cudaErrorInvalidSymbol);
    out(pointer) = const_cast<void*>(symbol);
    request.runtime.memory.add({.address = address_of(symbol),
                                .size = size,
                                .origin = Block::Origin::variable,
                                .device = request.thread.device});
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return serve(__func__, cudaGetSymbolSize_v3020_params{size, symbol}, [&](Request&) {
    out(size) = Registry::instance().size_of(symbol);
    require(*size > 0, cudaErrorInvalidSymbol);
  });
}

// Managed memory never migrates here, so hints about it change nothing.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation, unsigned,
                                 cudaStream_t stream) {
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int, cudaStream_t stream) {
#endif
  return serve(__func__, [&](Request& request) {
    request.runtime.stream(stream);
    require_managed(request, pointer, size);
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise, cudaMemLocation) {
#else
cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise, int) {
#endif
  return serve(__func__, [&](Request& request) { require_managed(request, pointer, size); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned) {
  return serve(__func__, [&](Request& request) {
    request.runtime.stream(stream);
    require_managed(request, pointer, size);
  });
}
