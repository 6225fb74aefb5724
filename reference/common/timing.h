// Set-up that the answers to `event-timing` share, so that each file shows only its `run`.
#pragma once

#include <initializer_list>

#include "lab.h"

static cudaStream_t stream;
static cudaEvent_t start, middle, stop;
static float* device_in;
static float* device_out;

inline size_t bytes_of(const Job& job) { return job.n * sizeof(float); }
inline int blocks_of(const Job& job) { return (job.n + 255) / 256; }

inline void upload(const Job& job) {
  cudaMemcpyAsync(device_in, job.input, bytes_of(job), cudaMemcpyHostToDevice, stream);
}

inline void download_and_join(const Job& job) {
  cudaMemcpyAsync(job.output, device_in, bytes_of(job), cudaMemcpyDeviceToHost, stream);
  cudaDeviceSynchronize();
}

inline void allocate(Job& job) {
  cudaMallocHost(&job.input, bytes_of(job));
  cudaMallocHost(&job.output, bytes_of(job));
  cudaMalloc(&device_in, bytes_of(job));
  cudaMalloc(&device_out, bytes_of(job));
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (cudaEvent_t* event : {&start, &middle, &stop}) cudaEventCreate(event);
}

inline void release(Job& job) {
  for (cudaEvent_t event : {start, middle, stop}) cudaEventDestroy(event);
  cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
