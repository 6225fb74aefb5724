#include "sim/device_limits.h"
#include "sim/properties.h"
#include "sim/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void wait_for_device(Request& request) {
  request.perform(
      {.kind = CallKind::device_sync, .device = static_cast<Id>(request.thread.device)});
  if (request.runtime.executor.idle()) request.runtime.pools.trim();
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return serve_always(__func__,
                      [&](Request& request) { out(count) = request.runtime.options.device_count; });
}

cudaError_t cudaGetDevice(int* device) {
  return serve_always(__func__, [&](Request& request) {
    require(!request.thread.in_host_function, cudaErrorNotPermitted);
    out(device) = request.thread.device;
  });
}

cudaError_t cudaSetDevice(int device) {
  const cudaSetDevice_v3020_params params{device};
  const auto body = [&](Request& request) {
    require(!request.thread.in_host_function, cudaErrorNotPermitted);
    request.runtime.require_device(device);
    request.thread.device = device;
  };
  return serve_always(__func__, body, &params);
}

cudaError_t cudaDeviceSynchronize() {
  return serve(__func__, [&](Request& request) {
    request.runtime.captures.check_device_wait(request.thread.device);
    wait_for_device(request);
  });
}

cudaError_t cudaDeviceReset() {
  return serve_always(__func__, [&](Request& request) {
    require(!request.thread.in_host_function, cudaErrorNotPermitted);
    wait_for_device(request);
    request.runtime.reset(request.thread.device);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return serve_always(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    out(properties) = properties_of(request.runtime.options.device, device);
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return serve_always(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    require(attribute > 0 && attribute < cudaDevAttrMax);
    const auto figure =
        attribute_of(properties_of(request.runtime.options.device, device), attribute);
    if (!figure) throw Unsupported{"device attribute number " + std::to_string(attribute)};
    out(value) = *figure;
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve(__func__, [&](Request& request) {
    if (least != nullptr) *least = request.runtime.options.device.least_priority;
    if (greatest != nullptr) *greatest = request.runtime.options.device.greatest_priority;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve(__func__, [&](Request& request) {
    require((flags & ~cudaDeviceMask) == 0);
    request.runtime.device_flags[request.thread.device] = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve(__func__, [&](Request& request) {
    out(flags) = request.runtime.device_flags[request.thread.device] | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) {
  return serve(__func__, [](Request&) {});
}

// The limits are on what a kernel may use, and a lab's kernels come near none of them.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve(__func__, [&](Request& request) {
    request.runtime.limits[{request.thread.device, limit}] = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve(__func__, [&](Request& request) {
    const auto found = request.runtime.limits.find({request.thread.device, limit});
    if (found == request.runtime.limits.end()) throw Unsupported{"reading a default device limit"};
    out(value) = found->second;
  });
}

cudaError_t cudaInitDevice(int device, unsigned, unsigned) {
  return serve(__func__, [&](Request& request) { request.runtime.require_device(device); });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return serve(__func__, [&](Request& request) {
    const std::size_t used = request.runtime.memory.used_on(request.thread.device);
    if (available != nullptr) *available = limits::memory_bytes - used;
    if (total != nullptr) *total = limits::memory_bytes;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    request.runtime.require_device(peer);
    out(can) = device != peer;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return serve(__func__, cudaDeviceEnablePeerAccess_v4000_params{peer, flags},
               [&](Request& request) {
                 request.runtime.require_device(peer);
                 require(peer != request.thread.device, cudaErrorInvalidDevice);
                 require(flags == 0);
                 require(request.runtime.memory.peers.emplace(request.thread.device, peer).second,
                         cudaErrorPeerAccessAlreadyEnabled);
               });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return serve(__func__, cudaDeviceDisablePeerAccess_v4000_params{peer}, [&](Request& request) {
    request.runtime.require_device(peer);
    require(request.runtime.memory.peers.erase({request.thread.device, peer}) == 1,
            cudaErrorPeerAccessNotEnabled);
  });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return serve_always(__func__, [&](Request&) { out(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return serve_always(__func__, [&](Request&) { out(version) = CUDART_VERSION; });
}

// Their header comes in a package of its own, which a toolkit may lack.
extern "C" {

cudaError_t cudaProfilerStart() {
  return serve(__func__, [](Request&) {});
}

cudaError_t cudaProfilerStop() {
  return serve(__func__, [](Request&) {});
}
}
