// A device's flags and limits. They are checked and kept, and kernels depend only on the heap's
// size.
#include <algorithm>
#include <bit>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

struct Limit {
  cudaLimit id;
  std::size_t at_first;
  std::size_t most;
};

constexpr Limit known_limits[] = {
    {cudaLimitStackSize, 1024, 512 << 10},
    {cudaLimitPrintfFifoSize, 1 << 20, limits::memory_bytes},
    {cudaLimitMallocHeapSize, limits::heap_bytes, limits::memory_bytes},
    {cudaLimitDevRuntimePendingLaunchCount, 2048, 1 << 20},
    {cudaLimitMaxL2FetchGranularity, 64, 128},
    {cudaLimitPersistingL2CacheSize, 0, limits::persisting_cache_bytes},
};

const Limit& limit_of(cudaLimit id) {
  const Limit* limit = std::ranges::find(known_limits, id, &Limit::id);
  require(limit != std::end(known_limits), cudaErrorUnsupportedLimit);
  return *limit;
}

DeviceSettings& settings_of(Request& request) {
  return request.runtime.settings[request.thread.device];
}

void set_flags(DeviceSettings& settings, unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0 && std::popcount(flags & cudaDeviceScheduleMask) <= 1);
  settings.flags = flags;
}

}  // namespace

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return serve(__func__, [&](Request& request) {
    request.runtime.require_device(device);
    if ((flags & cudaInitDeviceFlagsAreValid) == 0) return;
    set_flags(request.runtime.settings[device], device_flags);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve(__func__, [&](Request& request) { set_flags(settings_of(request), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve(__func__, [&](Request& request) {
    out(flags) = settings_of(request).flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  return serve(__func__, [&](Request& request) {
    require(static_cast<unsigned>(cache) <= cudaFuncCachePreferEqual);
    request.runtime.captures.check_unsafe_call();
    settings_of(request).cache = cache;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache) {
  return serve(__func__, [&](Request& request) { out(cache) = settings_of(request).cache; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve(__func__, [&](Request& request) {
    request.runtime.captures.check_unsafe_call();
    require(value <= limit_of(limit).most);
    settings_of(request).limits[limit] = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve(__func__, [&](Request& request) {
    out(value) =
        settings_of(request).limits.try_emplace(limit, limit_of(limit).at_first).first->second;
  });
}

// The banks of shared memory have had one size since Maxwell.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return serve(__func__, [&](Request&) { out(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return serve(__func__, [&](Request&) {
    require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte);
  });
}
