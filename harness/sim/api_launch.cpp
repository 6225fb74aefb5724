#include <algorithm>
#include <limits>

#include "sim/device_limits.h"
#include "sim/make_work.h"
#include "sim/registry.h"
#include "sim/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// What stands between <<< and >>>. They nest, since an argument may itself launch a kernel.
thread_local std::vector<cudaLaunchConfig_t> configurations;

cudaError_t launch(const char* name, const void* params, const cudaLaunchConfig_t* config,
                   const void* stub, void** arguments) {
  const std::string symbol = Registry::instance().symbol_of(stub);
  return Request::serve({name, params, symbol}, [&](Request& request) {
    const auto shared =
        std::min<std::size_t>(out(config).dynamicSmemBytes, std::numeric_limits<unsigned>::max());
    const StreamState& stream = request.runtime.stream(config->stream);
    std::shared_ptr<Work> work;
    try {
      work =
          make_launch(request.runtime, {const_cast<void*>(stub), config->gridDim, config->blockDim,
                                        static_cast<unsigned>(shared), arguments, nullptr});
    } catch (const Refusal&) {
      if (Capture* capture = active_capture(stream)) capture->invalidated = true;
      throw;
    }
    if (config->numAttrs > 0) throw Unsupported{"a launch with attributes"};
    require(stream.device == request.thread.device, cudaErrorInvalidResourceHandle);
    if (const auto& ask_fate = request.runtime.options.launch_fate) {
      const LaunchFate fate = ask_fate();
      require(fate != LaunchFate::refused);
      work->faults = fate == LaunchFate::faults;
    }
    request.submit(config->stream, std::move(work));
  });
}

/// Null for a kernel that can be asked about but not run.
KernelState* known_kernel(Request& request, const void* stub) {
  const auto found = request.runtime.kernels.find(stub);
  if (found != request.runtime.kernels.end()) return &found->second;
  require(!Registry::instance().symbol_of(stub).empty(), cudaErrorInvalidDeviceFunction);
  return nullptr;
}

int resident_blocks(Request& request, const void* stub, int threads, std::size_t shared) {
  known_kernel(request, stub);
  require(threads > 0);
  if (threads > limits::threads_per_block) return 0;
  const int warps = (threads + limits::warp - 1) / limits::warp;
  return std::min<int>(
      {limits::blocks_per_multiprocessor,
       limits::threads_per_multiprocessor / (warps * limits::warp),
       static_cast<int>(limits::shared_bytes_opt_in / std::max<size_t>(shared, 1))});
}

}  // namespace

// The entry points that nvcc turns <<< >>> into. A kernel's handle is its stub's address.
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  configurations.push_back({grid, block, shared, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream) {
  if (configurations.empty()) return this_thread().last_error = cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t config = configurations.back();
  configurations.pop_back();
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared = config.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = config.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared, stream);
}
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  const cudaLaunchKernel_v7000_params params{stub, grid, block, arguments, shared, stream};
  const cudaLaunchConfig_t config{grid, block, shared, stream};
  return launch(__func__, &params, &config, stub, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  const cudaLaunchKernelExC_v11060_params params{config, stub, arguments};
  return launch(__func__, &params, config, stub, arguments);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const HostFunction work{.function = function, .data = data, .owner = this_thread().owner};
  return serve(__func__, cudaLaunchHostFunc_v10000_params{stream, function, data},
               [&](Request& request) { request.submit(stream, make_host_function(work)); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  const HostFunction work{nullptr, callback, stream, data, this_thread().owner};
  const cudaStreamAddCallback_v5000_params params{stream, callback, data, flags};
  return serve(__func__, params, [&](Request& request) {
    require(flags == 0);
    request.runtime.captures.check_uncapturable(request.runtime.stream(stream));
    request.submit(stream, make_host_function(work));
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return serve(__func__, cudaFuncGetAttributes_v3020_params{attributes, stub},
               [&](Request& request) {
                 const KernelState* kernel = known_kernel(request, stub);
                 cudaFuncAttributes& found = out(attributes) = {};
                 found.maxThreadsPerBlock = limits::threads_per_block;
                 found.numRegs = limits::registers / limits::threads_per_multiprocessor;
                 found.maxDynamicSharedSizeBytes =
                     kernel != nullptr ? kernel->shared_bytes : limits::shared_bytes;
               });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return serve(__func__, cudaFuncSetAttribute_v9000_params{stub, attribute, value},
               [&](Request& request) {
                 KernelState* kernel = known_kernel(request, stub);
                 if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
                 require(0 <= value && value <= limits::shared_bytes_opt_in);
                 if (kernel != nullptr) kernel->shared_bytes = value;
               });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache cache) {
  return serve(__func__, cudaFuncSetCacheConfig_v3020_params{stub, cache},
               [&](Request& request) { known_kernel(request, stub); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared) {
  const cudaOccupancyMaxActiveBlocksPerMultiprocessor_v6050_params params{blocks, stub, threads,
                                                                          shared};
  return serve(__func__, params, [&](Request& request) {
    out(blocks) = resident_blocks(request, stub, threads, shared);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
  const cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags_v7000_params params{
      blocks, stub, threads, shared, flags};
  return serve(__func__, params, [&](Request& request) {
    out(blocks) = resident_blocks(request, stub, threads, shared);
  });
}
