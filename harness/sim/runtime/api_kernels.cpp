// Questions about kernels, and their settings.
#include <utility>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/launch.h"
#include "sim/runtime/make_work.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

void set_attribute(KernelState& kernel, cudaFuncAttribute attribute, int value) {
  require(cudaFuncAttributeMaxDynamicSharedMemorySize <= attribute &&
          attribute < cudaFuncAttributeMax);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    require(0 <= value && value + kernel.own.static_shared_bytes() <= limits::shared_bytes_opt_in);
    kernel.shared_bytes = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(cudaSharedmemCarveoutDefault <= value && value <= cudaSharedmemCarveoutMaxShared);
    kernel.carveout = value;
  }
}

int occupancy(Request& request, const void* stub, int threads, std::size_t shared) {
  const KernelState& kernel = request.runtime.kernel(stub);
  require(threads > 0);
  if (threads > kernel.threads || std::cmp_greater(shared, kernel.shared_bytes)) return 0;
  return resident_blocks(threads, shared + kernel.own.static_shared_bytes());
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  const cudaFuncGetAttributes_v3020_params params{attributes, stub};
  return serve(__func__, params, [&](Request& request) {
    const KernelState& kernel = request.runtime.kernel(stub);
    cudaFuncAttributes& found = out(attributes) = {};
    found.maxThreadsPerBlock = kernel.threads;
    found.binaryVersion = found.ptxVersion = 90;
    if (const ptx::Kernel* code = kernel.own.code) {
      // CUB chooses its block sizes by this, and they must be those of the device code.
      found.ptxVersion = kernel.own.binary->architecture();
      found.sharedSizeBytes = code->static_shared_bytes;
      found.localSizeBytes = code->local_bytes;
    }
    found.numRegs = limits::registers / limits::threads_per_multiprocessor;
    found.maxDynamicSharedSizeBytes = kernel.shared_bytes;
    found.preferredShmemCarveout = kernel.carveout;
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  const cudaFuncSetAttribute_v9000_params params{stub, attribute, value};
  return serve(__func__, params, [&](Request& request) {
    set_attribute(request.runtime.kernel(stub), attribute, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache cache) {
  return serve(__func__, cudaFuncSetCacheConfig_v3020_params{stub, cache}, [&](Request& request) {
    request.runtime.kernel(stub);
    require(static_cast<unsigned>(cache) <= cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig config) {
  return serve(__func__, [&](Request& request) {
    request.runtime.kernel(stub);
    require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte);
  });
}

#if CUDART_VERSION >= 12030
cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  return serve(__func__, [&](Request& request) {
    out(name) = request.runtime.lent_names.insert(symbol_of_kernel(stub).name).first->c_str();
  });
}
#endif

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* stub, int blocks,
                                                      int threads) {
  return serve(__func__, [&](Request& request) {
    require(0 < blocks && blocks <= occupancy(request, stub, threads, 0));
    const KernelState& kernel = request.runtime.kernel(stub);
    out(shared) = std::min<std::size_t>(kernel.shared_bytes, limits::shared_bytes_opt_in / blocks -
                                                                 kernel.own.static_shared_bytes());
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
