#include <cstdio>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/properties.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void wait_for_device(Request& request) {
  request.perform(
      {.kind = CallKind::device_sync, .device = static_cast<Id>(request.thread.device)});
  request.runtime.trim();
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  return serve_always(__func__,
                      [&](Request& request) { out(count) = request.runtime.options.device_count; });
}

cudaError_t cudaGetDevice(int* device) {
  return serve_on_host(__func__, [&](Request& request) { out(device) = request.thread.device; });
}

cudaError_t cudaSetDevice(int device) {
  const cudaSetDevice_v3020_params params{device};
  const auto body = [&](Request& request) {
    request.runtime.require_device(device);
    request.thread.device = device;
  };
  return serve_on_host(__func__, body, &params);
}

cudaError_t cudaDeviceSynchronize() {
  return serve(__func__, [&](Request& request) {
    request.runtime.captures.check_device_wait(request.thread.device);
    wait_for_device(request);
  });
}

cudaError_t cudaDeviceReset() {
  return serve_on_host(__func__, [&](Request& request) {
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
  return serve_on_host(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    require(attribute > 0 && attribute < cudaDevAttrMax);
    const auto figure =
        attribute_of(properties_of(request.runtime.options.device, device), attribute);
    if (!figure) throw Unsupported{"device attribute number " + std::to_string(attribute)};
    out(value) = *figure;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int room, int device) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    require(text != nullptr && room > 0);
    const int bus = properties_of(request.runtime.options.device, device).pciBusID;
    require(std::snprintf(text, room, "0000:%02X:00.0", bus) < room);
  });
}

// The devices are all alike.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return serve(__func__, [&](Request&) {
    require(wanted != nullptr);
    out(device) = 0;
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve(__func__, [&](Request& request) {
    if (least != nullptr) *least = request.runtime.options.device.least_priority;
    if (greatest != nullptr) *greatest = request.runtime.options.device.greatest_priority;
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return serve(__func__, [&](Request& request) {
    const std::size_t used = request.runtime.memory.used_on(request.thread.device);
    if (available != nullptr) *available = limits::memory_bytes - used;
    if (total != nullptr) *total = limits::memory_bytes;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return serve_on_host(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    request.runtime.require_device(peer);
    out(can) = device != peer;
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(from);
    request.runtime.require_device(to);
    require(from != to, cudaErrorInvalidDevice);
    require(attribute >= cudaDevP2PAttrPerformanceRank);
    out(value) = attribute == cudaDevP2PAttrAccessSupported;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  const cudaDeviceEnablePeerAccess_v4000_params params{peer, flags};
  return serve(__func__, params, [&](Request& request) {
    request.runtime.require_device(peer);
    require(flags == 0);
    require(peer != request.thread.device, cudaErrorPeerAccessUnsupported);
    require(request.runtime.memory.peers.emplace(request.thread.device, peer).second,
            cudaErrorPeerAccessAlreadyEnabled);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return serve(__func__, cudaDeviceDisablePeerAccess_v4000_params{peer}, [&](Request& request) {
    request.runtime.require_device(peer);
    request.runtime.captures.check_unsafe_call();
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
