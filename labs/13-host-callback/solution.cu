// overlab: host-callback
// No result is used until the last one is back. Read README.md, then the TODO.
#include <vector>

#include "lab.h"

constexpr int block = 256;

std::vector<cudaStream_t> streams;  // one for each chunk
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
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

void run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;

    cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    transform<<<(count + block - 1) / block, block, 0, streams[c]>>>(in, out, count);
    cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
  cudaDeviceSynchronize();

  // TODO: the first chunk landed long ago. Have each chunk's stream call consume as it lands.
  for (int c = 0; c < job.chunks; ++c) {
    consume(job.output + start_of(job, c), start_of(job, c + 1) - start_of(job, c));
  }
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
