// Questions about kernels, and their settings.
#include "sim/runtime/device_limits.h"
#include "sim/runtime/launch.h"
#include "sim/runtime/make_work.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// Null for a kernel that can be asked about but not run.
KernelState* known_kernel(Request& request, const void* stub) {
  const auto found = request.runtime.kernels.find(stub);
  if (found != request.runtime.kernels.end()) return &found->second;
  symbol_of_kernel(stub);
  return nullptr;
}

KernelState settings_of(Request& request, const void* stub) {
  const KernelState* kernel = known_kernel(request, stub);
  return kernel != nullptr ? *kernel : KernelState{.shared_bytes = limits::shared_bytes};
}

void set_attribute(KernelState& kernel, cudaFuncAttribute attribute, int value) {
  require(cudaFuncAttributeMaxDynamicSharedMemorySize <= attribute &&
          attribute < cudaFuncAttributeMax);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    require(0 <= value && value <= limits::shared_bytes_opt_in);
    kernel.shared_bytes = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(cudaSharedmemCarveoutDefault <= value && value <= cudaSharedmemCarveoutMaxShared);
    kernel.carveout = value;
  }
}

int occupancy(Request& request, const void* stub, int threads, std::size_t shared) {
  const std::size_t most_shared = settings_of(request, stub).shared_bytes;
  require(threads > 0);
  return shared <= most_shared ? resident_blocks(threads, shared) : 0;
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  const cudaFuncGetAttributes_v3020_params params{attributes, stub};
  return serve(__func__, params, [&](Request& request) {
    const KernelState kernel = settings_of(request, stub);
    cudaFuncAttributes& found = out(attributes) = {};
    found.maxThreadsPerBlock = limits::threads_per_block;
    found.numRegs = limits::registers / limits::threads_per_multiprocessor;
    found.maxDynamicSharedSizeBytes = kernel.shared_bytes;
    found.preferredShmemCarveout = kernel.carveout;
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  const cudaFuncSetAttribute_v9000_params params{stub, attribute, value};
  return serve(__func__, params, [&](Request& request) {
    KernelState unused;
    KernelState* kernel = known_kernel(request, stub);
    set_attribute(kernel != nullptr ? *kernel : unused, attribute, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache cache) {
  return serve(__func__, cudaFuncSetCacheConfig_v3020_params{stub, cache}, [&](Request& request) {
    known_kernel(request, stub);
    require(static_cast<unsigned>(cache) <= cudaFuncCachePreferEqual);
  });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  return serve(__func__, [&](Request& request) {
    out(name) = request.runtime.lent_names.insert(symbol_of_kernel(stub)).first->c_str();
  });
}
#endif

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* stub, int blocks,
                                                      int threads) {
  return serve(__func__, [&](Request& request) {
    require(0 < blocks && blocks <= occupancy(request, stub, threads, 0));
    out(shared) =
        std::min(settings_of(request, stub).shared_bytes, limits::shared_bytes_opt_in / blocks);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared) {
  const cudaOccupancyMaxActiveBlocksPerMultiprocessor_v6050_params params{blocks, stub, threads,
                                                                          shared};
  return serve(__func__, params,
               [&](Request& request) { out(blocks) = occupancy(request, stub, threads, shared); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
  const cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags_v7000_params params{
      blocks, stub, threads, shared, flags};
  return serve(__func__, params, [&](Request& request) {
    require(flags <= cudaOccupancyDisableCachingOverride);
    out(blocks) = occupancy(request, stub, threads, shared);
  });
}
