// overlab: buffer-reuse
// The host can get a whole lap ahead of the device. Read README.md, then the TODOs.
#include "lab.h"

constexpr int block = 256;
constexpr int slot_count = 3;

/// What a chunk needs while it is in flight. Chunk c uses slot c % slot_count.
struct Slot {
  float* staging;  // pinned
  float* records;  // on the device
  cudaStream_t stream;
};

Slot slots[slot_count];
float* device_out;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  cudaMallocHost(&job.output, job.n * sizeof(float));
  cudaMalloc(&device_out, job.n * sizeof(float));
  const size_t slot_bytes = (job.n / job.chunks + 1) * record_width * sizeof(float);
  for (Slot& slot : slots) {
    cudaMallocHost(&slot.staging, slot_bytes);
    cudaMalloc(&slot.records, slot_bytes);
    cudaStreamCreate(&slot.stream);
    // TODO: give the slot an event, and destroy it in teardown.
  }
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    const Slot& slot = slots[c % slot_count];
    float* out = device_out + first;

    // TODO: an earlier chunk may still be waiting to upload from this slot.
    unpack(job.packed + first, slot.staging, count);
    cudaMemcpyAsync(slot.records, slot.staging, bytes * record_width, cudaMemcpyHostToDevice,
                    slot.stream);
    condense<<<(count + block - 1) / block, block, 0, slot.stream>>>(slot.records, out, count);
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, slot.stream);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (const Slot& slot : slots) {
    cudaStreamDestroy(slot.stream);
    cudaFree(slot.records);
    cudaFreeHost(slot.staging);
  }
  cudaFree(device_out);
  cudaFreeHost(job.output);
}
