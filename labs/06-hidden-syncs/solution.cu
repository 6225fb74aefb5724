// overlab: hidden-syncs
// There is no sync in the loop, yet the host waits in it. Read README.md, then the TODO.
#include <vector>

#include "lab.h"

constexpr int block = 256;

std::vector<cudaStream_t> streams;

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);

    // TODO: two of these five calls make the host wait for the device.
    float* data;
    cudaMalloc(&data, bytes);
    cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    transform<<<(count + block - 1) / block, block, 0, streams[c]>>>(data, data, count);
    cudaMemcpy(job.output + first, data, bytes, cudaMemcpyDeviceToHost);
    cudaFree(data);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
