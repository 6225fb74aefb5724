#include <cstring>

#include "sim/request.h"

using namespace overlab::sim;

namespace {

/// The reuse policies are ints, and the other attributes 64-bit counts.
std::size_t size_of(cudaMemPoolAttr attribute) {
  require(cudaMemPoolReuseFollowEventDependencies <= attribute &&
          attribute <= cudaMemPoolAttrUsedMemHigh);
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(std::uint64_t);
}

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    out(pool) = request.runtime.pools.default_of(device);
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    out(pool) = request.runtime.pools.current_of(device);
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    require(request.runtime.pools.handles.at(pool).device == device);
    request.runtime.pools.current_of(device) = pool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return serve(__func__, cudaMemPoolCreate_v11020_params{pool, properties}, [&](Request& request) {
    require(pool != nullptr && out(properties).allocType == cudaMemAllocationTypePinned);
    require(properties->location.type != cudaMemLocationTypeInvalid);
    if (properties->location.type != cudaMemLocationTypeDevice) {
      throw Unsupported{"a memory pool on the host"};
    }
    request.runtime.require_device(properties->location.id);
    *pool = request.runtime.pools.handles.add({.device = properties->location.id});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return serve(__func__, cudaMemPoolDestroy_v11020_params{pool}, [&](Request& request) {
    require(!request.runtime.pools.handles.at(pool).is_default);
    request.runtime.pools.handles.remove(pool);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve(__func__, [&](Request& request) {
    require(value != nullptr && attribute != cudaMemPoolAttrReservedMemCurrent &&
            attribute != cudaMemPoolAttrUsedMemCurrent);
    std::memcpy(&request.runtime.pools.handles.at(pool).attributes[attribute], value,
                size_of(attribute));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve(__func__, [&](Request& request) {
    require(value != nullptr);
    std::memcpy(value, &request.runtime.pools.handles.at(pool).attributes[attribute],
                size_of(attribute));
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return serve(__func__, [&](Request& request) { request.runtime.pools.handles.at(pool); });
}
