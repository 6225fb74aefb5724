// Set-up that the answers to `buffer-reuse` share, so that each file shows only its `run`.
#pragma once

#include <vector>

#include "lab.h"

struct Slot {
  float* staging;
  float* records;
  cudaStream_t stream;
  cudaEvent_t event;
};

static std::vector<Slot> slots;
static float* device_out;

/// One piece of a job, and the slot that it passes through.
struct Chunk {
  int count;
  bool reuses_slot;
  const float* packed;
  float* out;
  float* host_out;
  Slot slot;
};

inline std::vector<Chunk> cut(const Job& job, size_t pieces) {
  std::vector<Chunk> chunks;
  for (size_t i = 0; i < pieces; ++i) {
    const size_t first = job.n * i / pieces;
    chunks.push_back({static_cast<int>(job.n * (i + 1) / pieces - first), i >= slots.size(),
                      job.packed + first, device_out + first, job.output + first,
                      slots[i % slots.size()]});
  }
  return chunks;
}

inline void upload(const Chunk& c) {
  const size_t bytes = c.count * record_width * sizeof(float);
  cudaMemcpyAsync(c.slot.records, c.slot.staging, bytes, cudaMemcpyHostToDevice, c.slot.stream);
}

inline void condense_and_download(const Chunk& c) {
  const size_t bytes = c.count * sizeof(float);
  condense<<<(c.count + 255) / 256, 256, 0, c.slot.stream>>>(c.slot.records, c.out, c.count);
  cudaMemcpyAsync(c.host_out, c.out, bytes, cudaMemcpyDeviceToHost, c.slot.stream);
}

inline void allocate(Job& job, int slot_count) {
  const size_t slot_bytes = (job.n / job.chunks + 1) * record_width * sizeof(float);
  slots.resize(slot_count);
  for (Slot& slot : slots) {
    cudaMallocHost(&slot.staging, slot_bytes);
    cudaMalloc(&slot.records, slot_bytes);
    cudaStreamCreate(&slot.stream);
    cudaEventCreateWithFlags(&slot.event, cudaEventDisableTiming | cudaEventBlockingSync);
  }
  cudaMallocHost(&job.output, job.n * sizeof(float));
  cudaMalloc(&device_out, job.n * sizeof(float));
}

inline void release(Job& job) {
  cudaFreeHost(job.output);
  cudaFree(device_out);
  for (const Slot& slot : slots) {
    cudaFreeHost(slot.staging);
    cudaFree(slot.records);
    cudaStreamDestroy(slot.stream);
    cudaEventDestroy(slot.event);
  }
}
