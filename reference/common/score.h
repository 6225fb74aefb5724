// Set-up that the answers to `event-not-device-sync` share, so that each file shows only its `run`.
#pragma once

#include <vector>

#include "lab.h"

constexpr int block = 256;

static float* device_weights;
static float* device_in;
static float* device_out;
static cudaStream_t weights_stream;
static cudaEvent_t ready;
static std::vector<cudaStream_t> streams;

/// Some rows of a job: where they lie on the host and on the device, and their stream.
struct Chunk {
  int index;
  int rows;
  int width;
  int blocks;
  float* host_in;
  float* in;
  float* out;
  float* host_out;
  cudaStream_t stream;
};

inline int blocks_for(int threads) { return (threads + block - 1) / block; }

inline std::vector<Chunk> cut(const Job& job, int pieces) {
  std::vector<Chunk> chunks;
  for (int i = 0; i < pieces; ++i) {
    const long long first = 1LL * job.rows * i / pieces;
    const int rows = static_cast<int>(1LL * job.rows * (i + 1) / pieces - first);
    chunks.push_back({i, rows, job.width, blocks_for(rows), job.input + first * job.width,
                      device_in + first * job.width, device_out + first, job.output + first,
                      streams[i]});
  }
  return chunks;
}

inline void upload_weights(const Job& job, cudaStream_t stream) {
  const size_t bytes = job.width * sizeof(float);
  cudaMemcpyAsync(device_weights, job.weights, bytes, cudaMemcpyHostToDevice, stream);
}

inline void prepare_weights(const Job& job, cudaStream_t stream) {
  prepare<<<blocks_for(job.width), block, 0, stream>>>(device_weights, job.width);
}

inline void upload(const Chunk& c, cudaStream_t stream) {
  cudaMemcpyAsync(c.in, c.host_in, sizeof(float) * c.rows * c.width, cudaMemcpyHostToDevice,
                  stream);
}

inline void launch(const Chunk& c, cudaStream_t stream) {
  score<<<c.blocks, block, 0, stream>>>(device_weights, c.in, c.out, c.rows, c.width);
}

inline void download(const Chunk& c, cudaStream_t stream) {
  cudaMemcpyAsync(c.host_out, c.out, c.rows * sizeof(float), cudaMemcpyDeviceToHost, stream);
}

inline void allocate(Job& job, unsigned flags = cudaStreamNonBlocking) {
  const size_t input_bytes = sizeof(float) * job.rows * job.width;
  cudaMallocHost(&job.weights, job.width * sizeof(float));
  cudaMallocHost(&job.input, input_bytes);
  cudaMallocHost(&job.output, job.rows * sizeof(float));
  cudaMalloc(&device_weights, job.width * sizeof(float));
  cudaMalloc(&device_in, input_bytes);
  cudaMalloc(&device_out, job.rows * sizeof(float));
  cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
  cudaStreamCreateWithFlags(&weights_stream, flags);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, flags);
}

inline void release(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaStreamDestroy(weights_stream);
  cudaEventDestroy(ready);
  for (float* buffer : {device_weights, device_in, device_out}) cudaFree(buffer);
  for (float* buffer : {job.weights, job.input, job.output}) cudaFreeHost(buffer);
}
