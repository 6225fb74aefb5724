#include <array>

#include "sim/runtime/launch.h"
#include "sim/runtime/make_work.h"
#include "sim/runtime/registry.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// What stands between <<< and >>>. They nest, since an argument may itself launch a kernel.
/// They have no destructor, since a static one may launch after the thread's own have run.
thread_local std::array<cudaLaunchConfig_t, 32> configurations;
thread_local std::size_t configured = 0;

cudaError_t launch(const char* name, const void* params, const cudaLaunchConfig_t* config,
                   const void* stub, void** arguments) {
  const std::string symbol = Registry::instance().kernel(stub).name;
  return Request::serve({name, params, symbol}, [&](Request& request) {
    launch_kernel(request, out(config), stub, arguments);
  });
}

}  // namespace

// The entry points that nvcc turns <<< >>> into. A kernel's handle is its stub's address.
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  configurations[configured++ % configurations.size()] = {grid, block, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream) {
  if (configured == 0) return this_thread().last_error = cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t config = configurations[--configured % configurations.size()];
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

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
  const cudaLaunchCooperativeKernel_v9000_params params{stub,      grid,   block,
                                                        arguments, shared, stream};
  cudaLaunchAttribute cooperative{.id = cudaLaunchAttributeCooperative, .val = {.cooperative = 1}};
  const cudaLaunchConfig_t config{grid, block, shared, stream, &cooperative, 1};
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
