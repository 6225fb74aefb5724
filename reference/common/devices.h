// Set-up that the answers to `multi-gpu` share, so that each file shows only its `run`.
#pragma once

#include <vector>

#include "lab.h"

struct Gpu {
  float* buffer;
  cudaStream_t streams[4];
  int submitted;
};

static Gpu gpus[device_count];

/// Submits one of the job's `pieces` to a device, whose streams take turns.
inline void submit(const Job& job, int piece, int pieces, int device) {
  const int first = 1LL * job.n * piece / pieces;
  const int count = 1LL * job.n * (piece + 1) / pieces - first;
  const size_t bytes = count * sizeof(float);
  Gpu& gpu = gpus[device];
  float* data = gpu.buffer + first;
  cudaStream_t stream = gpu.streams[gpu.submitted++ % 4];
  cudaSetDevice(device);
  cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice, stream);
  transform<<<(count + 255) / 256, 256, 0, stream>>>(data, data, count);
  cudaMemcpyAsync(job.output + first, data, bytes, cudaMemcpyDeviceToHost, stream);
}

inline void join_streams() {
  for (const Gpu& gpu : gpus) {
    for (cudaStream_t stream : gpu.streams) cudaStreamSynchronize(stream);
  }
}

inline void allocate(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaHostAlloc(&job.input, bytes, cudaHostAllocPortable);
  cudaHostAlloc(&job.output, bytes, cudaHostAllocPortable);
  for (int device = 0; device < device_count; ++device) {
    cudaSetDevice(device);
    cudaMalloc(&gpus[device].buffer, bytes);
    for (cudaStream_t& stream : gpus[device].streams) cudaStreamCreate(&stream);
  }
}

inline void release(Job& job) {
  for (const Gpu& gpu : gpus) {
    for (cudaStream_t stream : gpu.streams) cudaStreamDestroy(stream);
    cudaFree(gpu.buffer);
  }
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
