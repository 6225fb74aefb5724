// Set-up that the answers to `concurrent-kernels` share, so that each file shows only its `run`.
#pragma once

#include <vector>

#include "lab.h"

static float* values;
static cudaEvent_t event;
static std::vector<cudaStream_t> streams;

/// The problems are dealt out to the streams in turn.
inline cudaStream_t stream_of(int problem) { return streams[problem % streams.size()]; }

/// Copies every problem at once.
inline void upload(const Job& job, cudaStream_t stream) {
  cudaMemcpyAsync(values, job.input, job.n * sizeof(float), cudaMemcpyHostToDevice, stream);
}

inline void download(const Job& job, cudaStream_t stream) {
  cudaMemcpyAsync(job.output, values, job.n * sizeof(float), cudaMemcpyDeviceToHost, stream);
}

inline void launch(const Job& job, int problem) {
  float* own = values + problem * job.width;
  solve<<<1, job.width, 0, stream_of(problem)>>>(own, own, job.width, problem);
}

inline void allocate(Job& job, int stream_count) {
  cudaMallocHost(&job.input, job.n * sizeof(float));
  cudaMallocHost(&job.output, job.n * sizeof(float));
  cudaMalloc(&values, job.n * sizeof(float));
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  streams.resize(stream_count);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

inline void release(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaEventDestroy(event);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
