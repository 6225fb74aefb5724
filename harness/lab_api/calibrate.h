#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>

#include "lab_api/definition.h"

namespace overlab::lab {

/// Measures the current device, so that kernels last as long against its copies as they do on
/// the model. Any failure is left for cudaGetLastError.
inline DeviceState calibrate() {
  DeviceState state{};
  int device = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&state.multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaDeviceGetAttribute(&state.threads_per_multiprocessor, cudaDevAttrMaxThreadsPerMultiProcessor,
                         device);
  cudaDeviceGetAttribute(&state.blocks_per_multiprocessor, cudaDevAttrMaxBlocksPerMultiprocessor,
                         device);

  constexpr Size bytes = 2 << 20;
  void* host = nullptr;
  void* memory = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&memory, bytes);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  // The best of a few, since another process may be using the bus.
  float best_ms = 1000;
  for (int attempt = 0; attempt < 4; ++attempt) {
    cudaEventRecord(start);
    cudaMemcpyAsync(memory, host, bytes, cudaMemcpyHostToDevice);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float ms = best_ms;
    cudaEventElapsedTime(&ms, start, end);
    best_ms = std::min(best_ms, ms);
  }
  cudaEventDestroy(end);
  cudaEventDestroy(start);
  cudaFree(memory);
  cudaFreeHost(host);

  constexpr double event_overhead = 6 * microseconds;
  const double ratio = (best_ms * 1e6 - event_overhead) / copy_time<char>(bytes);
  state.time_scale = static_cast<float>(std::clamp(ratio, 1.0, 32.0));
  return state;
}

}  // namespace overlab::lab
