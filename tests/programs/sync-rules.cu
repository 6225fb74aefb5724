// What makes the host, or another stream, wait. Each probe starts a slow kernel on stream A, makes
// one call, and launches a quick kernel on stream B. Its first two arguments say what must then
// happen with blocking streams, and with non-blocking ones; the test reads them from here.
#include <vector>

#include "common.h"

enum Effect { nothing, b_waits, host_waits };

__global__ void slow() { stay_busy(30000); }
__global__ void quick() {}
__global__ void other() {}
template <unsigned flags>
__global__ void fresh() {}
__device__ float variable[16];

template <unsigned flags>
void run_probes() {
  cudaStream_t a = new_stream(flags), b = new_stream(flags), spare = new_stream(flags);
  cudaEvent_t event = new_event();
  constexpr size_t large = 4 * bytes;
  std::vector<char> memory(4 * large, 1);
  char *pageable = memory.data(), *registered = pageable + 2 * large;
  float *device = on_device(4), *host = pinned(), *freed = on_device(), *unpinned = pinned();
  void* made = nullptr;
  const cudaMemcpyKind any = cudaMemcpyDefault;
  cudaMallocAsync(&made, bytes, a);
  cudaFreeAsync(made, a);
  cudaMemcpyToSymbol(variable, host, 64);
  cudaMemset(device, 0, bytes);
  cudaMemcpy(device, device + n, bytes, any);
  cudaMemcpy(device, pageable, large, any);

  const auto probe = [&](Effect, Effect, auto call) {
    cudaDeviceSynchronize();
    slow<<<1, 1, 0, a>>>();
    call();
    quick<<<1, 1, 0, b>>>();
    cudaDeviceSynchronize();
  };
  probe(nothing, nothing, [&] { cudaHostRegister(registered, bytes, 0); });
  probe(host_waits, host_waits, [&] { cudaHostUnregister(registered); });
  probe(host_waits, host_waits, [&] { cudaFree(freed); });
  probe(host_waits, host_waits, [&] { cudaFreeHost(unpinned); });
  probe(host_waits, host_waits, [&] { cudaMemcpyAsync(pageable, device, 4096, any, a); });
  probe(host_waits, host_waits, [&] { cudaMemcpyAsync(device, pageable, large, any, a); });
  probe(host_waits, nothing, [&] { cudaMemcpy(device, host, bytes, any); });
  probe(host_waits, nothing, [&] { cudaMemcpy(host, device, bytes, any); });
  probe(host_waits, nothing, [&] { cudaMemcpyToSymbol(variable, host, 64); });
  probe(host_waits, nothing, [&] { cudaStreamSynchronize(nullptr); });
  probe(b_waits, nothing, [&] { cudaMemset(device, 0, bytes); });
  probe(b_waits, nothing, [&] { cudaMemcpy(device, device + n, bytes, any); });
  probe(b_waits, nothing, [&] { other<<<1, 1>>>(); });
  probe(b_waits, nothing, [&] { cudaEventRecord(event, nullptr); });
  probe(b_waits, b_waits, [&] { fresh<flags><<<1, 1, 0, b>>>(); });
  probe(nothing, nothing, [&] { cudaMalloc(&made, bytes); });
  probe(nothing, nothing, [&] { cudaMallocHost(&made, bytes); });
  probe(nothing, nothing, [&] { cudaFree(nullptr); });
  probe(nothing, nothing, [&] { cudaMallocAsync(&made, bytes, a); });
  probe(nothing, nothing, [&] { cudaFreeAsync(made, a); });
  probe(nothing, nothing, [&] { cudaMemsetAsync(device, 0, bytes, a); });
  probe(nothing, nothing, [&] { cudaMemcpyAsync(host, device, bytes, any, a); });
  probe(nothing, nothing, [&] { cudaMemcpyAsync(device, pageable, 1 << 16, any, a); });
  probe(nothing, nothing, [&] { new_stream(flags); });
  probe(nothing, nothing, [&] { cudaStreamDestroy(spare); });
  probe(nothing, nothing, [&] { cudaFuncSetCacheConfig(other, cudaFuncCachePreferL1); });
}

int main() {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, slow);
  quick<<<1, 1>>>();
  other<<<1, 1>>>();
  run_probes<cudaStreamDefault>();
  run_probes<cudaStreamNonBlocking>();
}
