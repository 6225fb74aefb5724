// overlab: stream-per-chunk
// Pinned memory, asynchronous calls and one join, but no overlap. Read README.md, then the TODOs.
#include <vector>

#include "lab.h"

constexpr int block = 256;

float* device_in;
float* device_out;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&device_in, bytes);
  cudaMalloc(&device_out, bytes);
  // TODO: create streams here, so that every run can use them.
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;

    // TODO: none of these three calls names a stream.
    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice);
    transform<<<(count + block - 1) / block, block>>>(in, out, count);
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  // TODO: destroy the streams.
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
