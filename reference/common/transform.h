// Set-up that the answers to the `transform` labs share, so that each file shows only what is
// special about it. Starters and references do not use it: they stand alone, as a student's does.
#pragma once

#include <vector>

#include "lab.h"

constexpr int block = 256;

static float* device_in;
static float* device_out;
static std::vector<cudaStream_t> streams;

/// One piece of a job: where it lies on the host and on the device, and the stream it may use.
struct Chunk {
  int index;
  int count;
  int blocks;
  size_t bytes;
  float* host_in;
  float* in;
  float* out;
  float* host_out;
  cudaStream_t stream;
};

/// Cuts a job into pieces of nearly equal size, and deals them out to the streams in turn.
inline std::vector<Chunk> cut(const Job& job, int pieces) {
  std::vector<Chunk> chunks;
  for (int i = 0; i < pieces; ++i) {
    const long long first = 1LL * job.n * i / pieces;
    const int count = static_cast<int>(1LL * job.n * (i + 1) / pieces - first);
    chunks.push_back({i, count, (count + block - 1) / block, count * sizeof(float),
                      job.input + first, device_in + first, device_out + first, job.output + first,
                      streams[i % streams.size()]});
  }
  return chunks;
}

inline void upload(const Chunk& c, cudaStream_t stream) {
  cudaMemcpyAsync(c.in, c.host_in, c.bytes, cudaMemcpyHostToDevice, stream);
}

inline void launch(const Chunk& c, cudaStream_t stream) {
  transform<<<c.blocks, block, 0, stream>>>(c.in, c.out, c.count);
}

inline void download(const Chunk& c, cudaStream_t stream) {
  cudaMemcpyAsync(c.host_out, c.out, c.bytes, cudaMemcpyDeviceToHost, stream);
}

/// A chunk's three operations, in order on its stream.
inline void submit(const Chunk& c) {
  upload(c, c.stream);
  launch(c, c.stream);
  download(c, c.stream);
}

inline size_t bytes_of(const Job& job) { return job.n * sizeof(float); }

/// Makes the device's buffers and the streams.
inline void allocate_device(const Job& job, int stream_count, unsigned flags = cudaStreamDefault) {
  cudaMalloc(&device_in, bytes_of(job));
  cudaMalloc(&device_out, bytes_of(job));
  streams.resize(stream_count);
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, flags);
}

inline void release_device() {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
}

/// The same, and the job's buffers in pinned memory.
inline void allocate(Job& job, int stream_count, unsigned flags = cudaStreamDefault) {
  cudaMallocHost(&job.input, bytes_of(job));
  cudaMallocHost(&job.output, bytes_of(job));
  allocate_device(job, stream_count, flags);
}

inline void release(Job& job) {
  release_device();
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
