// Set-up that the answers to `priorities` share, so that each file shows only what is special.
#pragma once

#include <vector>

#include "lab.h"

constexpr size_t request_bytes = request_size * sizeof(float);

static float* device_bulk;
static float* device_request;
static std::vector<cudaStream_t> streams;
static cudaStream_t urgent;

struct Priorities {
  int least;
  int greatest;
};

inline Priorities priorities() {
  Priorities range;
  cudaDeviceGetStreamPriorityRange(&range.least, &range.greatest);
  return range;
}

inline void submit_bulk(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = 1LL * job.n * c / job.chunks;
    const int count = 1LL * job.n * (c + 1) / job.chunks - first;
    const size_t bytes = count * sizeof(float);
    float* data = device_bulk + first;
    cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    crunch<<<(count + 255) / 256, 256, 0, streams[c]>>>(data, data, count);
    cudaMemcpyAsync(job.output + first, data, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
}

inline void submit_request(const Job& job) {
  receive(job.request);
  cudaMemcpyAsync(device_request, job.request, request_bytes, cudaMemcpyHostToDevice, urgent);
  respond<<<request_size / 256, 256, 0, urgent>>>(device_request, device_request, request_size);
  cudaMemcpyAsync(job.reply, device_request, request_bytes, cudaMemcpyDeviceToHost, urgent);
}

inline void allocate(Job& job, int bulk_priority, int urgent_priority) {
  for (float** buffer : {&job.input, &job.output}) cudaMallocHost(buffer, job.n * sizeof(float));
  for (float** buffer : {&job.request, &job.reply}) cudaMallocHost(buffer, request_bytes);
  cudaMalloc(&device_bulk, job.n * sizeof(float));
  cudaMalloc(&device_request, request_bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) {
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, bulk_priority);
  }
  cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, urgent_priority);
}

inline void release(Job& job) {
  cudaStreamDestroy(urgent);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* buffer : {device_bulk, device_request}) cudaFree(buffer);
  for (float* buffer : {job.input, job.output, job.request, job.reply}) cudaFreeHost(buffer);
}
