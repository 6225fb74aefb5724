#include <cstring>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/request.h"

using namespace overlab::sim;

namespace {

/// The reuse policies are ints, and the other attributes 64-bit counts.
std::size_t size_of(cudaMemPoolAttr attribute) {
  require(cudaMemPoolReuseFollowEventDependencies <= attribute &&
          attribute <= cudaMemPoolAttrUsedMemHigh);
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(std::uint64_t);
}

/// A call that names a pool is unsafe during a capture.
Pool& pool_at(Request& request, cudaMemPool_t pool) {
  request.runtime.captures.check_unsafe_call();
  return request.runtime.pools.handles.at(pool);
}

void set_attribute(Pool& pool, cudaMemPoolAttr attribute, const void* value) {
  std::uint64_t given = 0;
  std::memcpy(&given, value, size_of(attribute));
  if (attribute < cudaMemPoolAttrReleaseThreshold) {
    pool.attributes[attribute] = given != 0;
  } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
    pool.attributes[attribute] = given;
  } else {
    // Of the figures only a peak can be set, and only to start again.
    require(attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh);
    require(given == 0);
    pool.attributes[attribute] = pool.attributes[cudaMemPoolAttrUsedMemCurrent];
  }
}

Pool pool_with(const cudaMemPoolProps& properties) {
  Pool pool{.device = properties.location.id};
#if CUDART_VERSION >= 12020
  constexpr std::uint64_t step = 32 << 20;  // by which a pool grows
  if (0 < properties.maxSize && properties.maxSize < limits::memory_bytes) {
    pool.capacity = (properties.maxSize + step - 1) / step * step;
  }
#endif
  return pool;
}

int device_at(Request& request, const cudaMemLocation& location, cudaError_t error) {
  require(location.type == cudaMemLocationTypeDevice);
  request.runtime.require_device(location.id, error);
  return location.id;
}

void set_current(Request& request, int device, cudaMemPool_t pool) {
  require(pool_at(request, pool).device == device);
  request.runtime.pools.current_of(device) = pool;
}

#if CUDART_VERSION >= 13000
int device_of_pool(Request& request, const cudaMemLocation* location, cudaMemAllocationType type) {
  request.runtime.require_device_pool({.allocType = type, .location = out(location)});
  return location->id;
}
#endif

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    out(pool) = request.runtime.pools.default_of(device);
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device, cudaErrorInvalidValue);
    out(pool) = request.runtime.pools.current_of(device);
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return serve(__func__, [&](Request& request) { set_current(request, device, pool); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return serve(__func__, cudaMemPoolCreate_v11020_params{pool, properties}, [&](Request& request) {
    require(pool != nullptr);
    request.runtime.require_device_pool(out(properties));
    request.runtime.captures.check_unsafe_call();
    *pool = request.runtime.pools.handles.add(pool_with(*properties));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return serve(__func__, cudaMemPoolDestroy_v11020_params{pool}, [&](Request& request) {
    require(!pool_at(request, pool).is_default);
    request.runtime.pools.handles.remove(pool);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve(__func__, [&](Request& request) {
    require(value != nullptr);
    set_attribute(pool_at(request, pool), attribute, value);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve(__func__, [&](Request& request) {
    require(value != nullptr);
    std::memcpy(value, &pool_at(request, pool).attributes[attribute], size_of(attribute));
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return serve(__func__, [&](Request& request) { pool_at(request, pool); });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* location) {
  return serve(__func__, [&](Request& request) {
    const int device = device_at(request, out(location), cudaErrorInvalidValue);
    const bool own = pool_at(request, pool).device == device;
    out(flags) = own ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  return serve(__func__, [&](Request& request) {
    const int own = pool_at(request, pool).device;
    require(list != nullptr || count == 0);
    for (const cudaMemAccessDesc& access : std::span(list, count)) {
      const int device = device_at(request, access.location, cudaErrorInvalidDevice);
      const bool grants = access.flags != cudaMemAccessFlagsProtNone;
      require(access.flags != cudaMemAccessFlagsProtRead, cudaErrorNotSupported);
      require(grants || device != own, cudaErrorInvalidDevice);
      if (grants && device != own) throw Unsupported{"a memory pool that several devices share"};
    }
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                                     cudaMemAllocationType type) {
  return serve(__func__, [&](Request& request) {
    out(pool) = request.runtime.pools.default_of(device_of_pool(request, location, type));
  });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                              cudaMemAllocationType type) {
  return serve(__func__, [&](Request& request) {
    out(pool) = request.runtime.pools.current_of(device_of_pool(request, location, type));
  });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type,
                              cudaMemPool_t pool) {
  return serve(__func__, [&](Request& request) {
    set_current(request, device_of_pool(request, location, type), pool);
  });
}
#endif
