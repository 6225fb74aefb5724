// Set-up that the answers to `missing-edge` share, so that each file shows only its `run`.
#pragma once

#include <vector>

#include "lab.h"

constexpr int block = 256;

static float* device_in;
static float* device_decoded;
static float* device_labels;
static cudaStream_t classifier;
static cudaEvent_t event;
static std::vector<cudaStream_t> streams;

/// One piece of a job, and its stream.
struct Chunk {
  const Job& job;
  int first;
  int count;
  cudaStream_t stream;

  int blocks() const { return (count + block - 1) / block; }
  size_t bytes() const { return count * sizeof(float); }
};

inline std::vector<Chunk> cut(const Job& job, int pieces) {
  std::vector<Chunk> chunks;
  for (int i = 0; i < pieces; ++i) {
    const int first = 1LL * job.n * i / pieces;
    const int end = 1LL * job.n * (i + 1) / pieces;
    chunks.push_back({job, first, end - first, streams[i]});
  }
  return chunks;
}

/// Makes what `then` is given from now on follow what `first` has been given so far.
inline void order(cudaStream_t first, cudaStream_t then) {
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(then, event);
}

inline void upload_and_decode(const Chunk& c, cudaStream_t stream) {
  float* in = device_in + c.first;
  cudaMemcpyAsync(in, c.job.input + c.first, c.bytes(), cudaMemcpyHostToDevice, stream);
  decode<<<c.blocks(), block, 0, stream>>>(in, device_decoded + c.first, c.count);
}

inline void launch_classify(const Chunk& c, cudaStream_t stream) {
  const float* decoded = device_decoded + c.first;
  classify<<<c.blocks(), block, 0, stream>>>(decoded, device_labels + c.first, c.count);
}

inline void download_decoded(const Chunk& c, cudaStream_t stream) {
  const float* decoded = device_decoded + c.first;
  cudaMemcpyAsync(c.job.decoded + c.first, decoded, c.bytes(), cudaMemcpyDeviceToHost, stream);
}

inline void download_labels(const Chunk& c, cudaStream_t stream) {
  const float* labels = device_labels + c.first;
  cudaMemcpyAsync(c.job.labels + c.first, labels, c.bytes(), cudaMemcpyDeviceToHost, stream);
}

inline void allocate(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  for (float** buffer : {&job.input, &job.decoded, &job.labels}) cudaMallocHost(buffer, bytes);
  for (float** buffer : {&device_in, &device_decoded, &device_labels}) cudaMalloc(buffer, bytes);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaStreamCreate(&classifier);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

inline void release(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaStreamDestroy(classifier);
  cudaEventDestroy(event);
  for (float* buffer : {device_in, device_decoded, device_labels}) cudaFree(buffer);
  for (float* buffer : {job.input, job.decoded, job.labels}) cudaFreeHost(buffer);
}
