// overlab: multi-gpu
// The chunks are dealt out to two devices, but half of the launches fail. Read README.md.
#include <vector>

#include "lab.h"

constexpr int block = 256;

float* buffers[device_count];
std::vector<cudaStream_t> streams;  // chunk c runs on device c % device_count

/// Where chunk c begins. Chunk c + 1 begins where it ends.
int start_of(const Job& job, int c) { return 1LL * job.n * c / job.chunks; }

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  // TODO: on which device is each of these buffers and streams made?
  for (float*& buffer : buffers) cudaMalloc(&buffer, bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* data = buffers[c % device_count] + first;

    cudaSetDevice(c % device_count);
    cudaMemcpyAsync(data, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    transform<<<(count + block - 1) / block, block, 0, streams[c]>>>(data, data, count);
    cudaMemcpyAsync(job.output + first, data, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
  cudaDeviceSynchronize();  // TODO: for which device does this wait?
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  for (float* buffer : buffers) cudaFree(buffer);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
