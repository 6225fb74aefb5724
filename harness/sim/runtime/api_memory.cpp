#include "capture/record/memory_map.h"
#include "capture/record/state.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// The driver cuts small blocks from memory that it already has. These times are an H200's.
Nanos allocation_time(const Block& block) {
  if (block.size <= 1 << 20) return 10 * microsecond;
  return block.memory == Memory::pinned ? 3 * millisecond : 400 * microsecond;
}

void forget_residency(Runtime& runtime, const Block& block) {
  auto& residency = runtime.recorder.state().residency;
  if (residency && block.memory != Memory::device) {
    residency->forget({block.address, block.address + block.size});
  }
}

void add_block(Request& request, Block& block) {
  block.device = request.thread.device;
  if (block.origin == Block::Origin::allocated)
    block.address = request.runtime.memory.reserve(block);
  request.runtime.memory.add(block);
  forget_residency(request.runtime, block);  // a reset of the device may have freed them
  request.thread.clock += allocation_time(block);
  request.perform({.kind = CallKind::allocate, .address = block.address, .size = block.size});
}

void allocate(Request& request, void** pointer, Block block) {
  out(pointer) = nullptr;
  if (block.size == 0) return;
  request.runtime.captures.check_unsafe_call();
  add_block(request, block);
  *pointer = reinterpret_cast<void*>(block.address);
}

void allocate_rows(Request& request, void** pointer, std::size_t& pitch, std::size_t width,
                   std::size_t rows) {
  pitch = rows == 0 ? 0 : (width + 511) / 512 * 512;
  std::uint64_t size = 0;
  require((rows == 0 || pitch >= width) && !__builtin_mul_overflow(pitch, rows, &size),
          cudaErrorMemoryAllocation);
  allocate(request, pointer, {.size = size});
}

void release(Request& request, Block block) {
  Runtime& runtime = request.runtime;
  runtime.memory.remove(block.address);
  request.perform({.kind = CallKind::release,
                   .device = static_cast<Id>(block.device),
                   .address = block.address,
                   .size = block.size});
  forget_residency(runtime, block);
  runtime.pools.discharge(block);
  runtime.memory.unreserve(block, runtime.executor.idle());
}

void free_block(Request& request, const void* pointer, bool pinned) {
  request.runtime.captures.check_unsafe_call();
  if (pointer == nullptr) return;
  const Block& block = request.runtime.memory.allocated_at(address_of(pointer));
  require((block.memory == Memory::pinned) == pinned);
  if (block.origin == Block::Origin::graph) {
    request.runtime.graph_memory.release(block);
  } else {
    release(request, block);
  }
}

void register_block(Request& request, Block block) {
  constexpr unsigned known_flags =
      cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
  const MemoryMap& memory = request.runtime.memory;
  require(block.size > 0 && (block.flags & ~known_flags) == 0);
  const Block* known = memory.find(block.address);
  require(known == nullptr || known->origin == Block::Origin::registered);
  require(!memory.overlaps(block.address, block.size), cudaErrorHostMemoryAlreadyRegistered);
  require(record::is_mapped({block.address, block.size}));
  request.runtime.captures.check_unsafe_call();
  add_block(request, block);
}

const Block& pinned_around(Request& request, const void* pointer) {
  const Block* block = request.runtime.memory.find(address_of(pointer));
  require(block != nullptr && block->memory == Memory::pinned);
  return *block;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return serve(__func__, cudaMalloc_v3020_params{pointer, size},
               [&](Request& request) { allocate(request, pointer, {.size = size}); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  const cudaMallocPitch_v3020_params params{pointer, pitch, width, height};
  return serve(__func__, params, [&](Request& request) {
    allocate_rows(request, pointer, out(pitch), width, height);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent extent) {
  return serve(__func__, cudaMalloc3D_v3020_params{box, extent}, [&](Request& request) {
    out(box) = {.xsize = extent.width, .ysize = extent.height};
    std::size_t rows = 0;
    require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    allocate_rows(request, &box->ptr, box->pitch, extent.width, rows);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return serve(__func__, cudaMallocManaged_v6000_params{pointer, size, flags},
               [&](Request& request) {
                 out(pointer) = nullptr;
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
    out(pointer) = nullptr;
    require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    allocate(request, pointer, {.size = size, .memory = Memory::pinned, .flags = flags});
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  const cudaHostRegister_v4000_params params{pointer, size, flags};
  return serve(__func__, params, [&](Request& request) {
    register_block(request, {.address = address_of(pointer),
                             .size = size,
                             .memory = Memory::pinned,
                             .origin = Block::Origin::registered,
                             .flags = flags});
  });
}

cudaError_t cudaFree(void* pointer) {
  return serve(__func__, cudaFree_v3020_params{pointer},
               [&](Request& request) { free_block(request, pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve(__func__, cudaFreeHost_v3020_params{pointer},
               [&](Request& request) { free_block(request, pointer, true); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve(__func__, cudaHostUnregister_v4000_params{pointer}, [&](Request& request) {
    require(pointer != nullptr);
    const Block* block = request.runtime.memory.find(address_of(pointer));
    require(block != nullptr, cudaErrorHostMemoryNotRegistered);
    require(block->origin == Block::Origin::registered && block->address == address_of(pointer));
    request.runtime.captures.check_unsafe_call();
    release(request, *block);
  });
}

cudaError_t cudaHostGetDevicePointer(void** mapped, void* pointer, unsigned flags) {
  const cudaHostGetDevicePointer_v3020_params params{mapped, pointer, flags};
  return serve(__func__, params, [&](Request& request) {
    out(mapped) = nullptr;
    require(flags == 0);
    pinned_around(request, pointer);
    *mapped = pointer;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve(__func__, [&](Request& request) {
    const Block& block = pinned_around(request, pointer);
    out(flags) = (block.flags & ~cudaHostRegisterReadOnly) | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve_on_host(__func__, [&](Request& request) {
    cudaPointerAttributes& found = out(attributes) = {};
    const Block* block = request.runtime.memory.find(address_of(pointer));
    if (request.runtime.graph_memory.is_absent(address_of(pointer))) block = nullptr;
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

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return serve(__func__, cudaGetSymbolAddress_v3020_params{pointer, symbol}, [&](Request& request) {
    out(pointer) = reinterpret_cast<void*>(request.runtime.variables.find(symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return serve(__func__, cudaGetSymbolSize_v3020_params{size, symbol},
               [&](Request& request) { out(size) = request.runtime.variables.find(symbol).size; });
}
