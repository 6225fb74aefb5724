#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <string>

constexpr int n = 1 << 20;
constexpr size_t bytes = n * sizeof(float);
constexpr int threads = 256;
constexpr int blocks = n / threads;
constexpr int chunks = 6;

/// Each mistake is put right when its program is given the argument `fixed`.
inline bool asked_for_fix(int argc, char** argv) {
  return argc > 1 && std::string(argv[1]) == "fixed";
}

inline __device__ unsigned long long nanoseconds() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

inline __device__ void stay_busy(int microseconds) {
  const unsigned long long start = nanoseconds();
  while (nanoseconds() - start < 1000ULL * microseconds) {
  }
}

/// Lasts a little longer than a copy of its data.
__global__ void scale(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  stay_busy(30);
  out[i] = 2 * in[i];
}

inline float* on_device(int count = 1) {
  float* data = nullptr;
  cudaMalloc(&data, count * bytes);
  return data;
}

inline float* pinned(int count = 1) {
  float* data = nullptr;
  cudaMallocHost(&data, count * bytes);
  std::fill_n(data, count * n, 1.0f);
  return data;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  return event;
}

/// Loads `scale`, so that its first real launch shows only the mistake at hand.
inline void warm_up() {
  float* data = on_device();
  scale<<<1, threads>>>(data, data);
  cudaDeviceSynchronize();
}
