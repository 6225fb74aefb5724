// Set-up that the answers to `pipeline` share, so that each file shows only what is special.
#pragma once

#include <vector>

#include "lab.h"

constexpr size_t gain_bytes = gain_count * sizeof(float);

static float* device_gains;
static float* device_data;
static cudaStream_t gains_stream;
static cudaStream_t streams[3];
static cudaEvent_t event;

/// One piece of a job, and the stream that it may use.
struct Chunk {
  int count;
  size_t bytes;
  float* host_in;
  float* data;
  float* host_out;
  cudaStream_t stream;
};

inline std::vector<Chunk> cut(const Job& job, int pieces) {
  std::vector<Chunk> chunks;
  for (int i = 0; i < pieces; ++i) {
    const int first = 1LL * job.n * i / pieces;
    const int count = 1LL * job.n * (i + 1) / pieces - first;
    chunks.push_back({count, count * sizeof(float), job.input + first, device_data + first,
                      job.output + first, streams[i % 3]});
  }
  return chunks;
}

/// Makes what `then` is given from now on follow what `first` has been given so far.
inline void order(cudaStream_t first, cudaStream_t then) {
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(then, event);
}

inline void submit_gains(const Job& job, cudaStream_t stream) {
  cudaMemcpyAsync(device_gains, job.gains, gain_bytes, cudaMemcpyHostToDevice, stream);
  calibrate<<<1, gain_count, 0, stream>>>(device_gains);
}

inline void upload(const Chunk& c, cudaStream_t stream) {
  cudaMemcpyAsync(c.data, c.host_in, c.bytes, cudaMemcpyHostToDevice, stream);
}

inline void launch(const Chunk& c, cudaStream_t stream) {
  amplify<<<(c.count + 255) / 256, 256, 0, stream>>>(device_gains, c.data, c.data, c.count);
}

inline void download(const Chunk& c, cudaStream_t stream) {
  cudaMemcpyAsync(c.host_out, c.data, c.bytes, cudaMemcpyDeviceToHost, stream);
}

inline void allocate(Job& job, unsigned flags = cudaStreamNonBlocking) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.gains, gain_bytes);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_gains, gain_bytes);
  cudaMalloc(&device_data, bytes);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaStreamCreateWithFlags(&gains_stream, flags);
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, flags);
}

inline void release(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaStreamDestroy(gains_stream);
  cudaEventDestroy(event);
  for (float* buffer : {device_gains, device_data}) cudaFree(buffer);
  for (float* buffer : {job.gains, job.input, job.output}) cudaFreeHost(buffer);
}
