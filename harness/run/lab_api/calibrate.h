#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <limits>

#include "lab_api/definition.h"

namespace overlab::lab {

/// How much longer a lab's work lasts where copies take `ratio` times as long as the model's. A bus
/// near the model's counts as the model's, so that what a profiler adds to a copy changes nothing.
inline double time_scale_for(double ratio) { return ratio > 1.3 ? std::min(ratio, 32.0) : 1; }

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

  constexpr Size bytes = 4 << 20;
  void* host = nullptr;
  void* memory = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&memory, bytes);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  const auto copy = [&](int times) {
    while (times-- > 0) cudaMemcpyAsync(memory, host, bytes, cudaMemcpyHostToDevice);
  };
  constexpr int timed_copies = 2;
  constexpr double event_overhead = 6 * microseconds;
  // The best of several, since another process may be using the bus.
  double ratio = std::numeric_limits<double>::max();
  for (int attempt = 0; attempt < 8 && time_scale_for(ratio) > 1; ++attempt) {
    copy(3);  // lets the host get ahead, so that a slow host is not taken for a slow bus
    cudaEventRecord(start);
    copy(timed_copies);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float ms = 0;
    cudaEventElapsedTime(&ms, start, end);
    ratio = std::min(ratio, (ms * 1e6 - event_overhead) / copy_time<char>(timed_copies * bytes));
  }
  cudaEventDestroy(end);
  cudaEventDestroy(start);
  cudaFree(memory);
  cudaFreeHost(host);

  state.time_scale = static_cast<float>(time_scale_for(ratio));
  return state;
}

}  // namespace overlab::lab
