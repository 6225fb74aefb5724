// overlab: check-errors
// Every call that returns an error is checked, yet one gets away. Read README.md, then the TODO.
#include <vector>

#include "lab.h"

/// Leaves the function with the call's error, if it has one.
#define TRY(call)                           \
  do {                                      \
    const cudaError_t error = (call);       \
    if (error != cudaSuccess) return error; \
  } while (false)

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

cudaError_t run(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;
    const int blocks = (count + job.block - 1) / job.block;

    TRY(cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]));
    // TODO: CUDA refuses this launch in some jobs. Return its error when it does.
    transform<<<blocks, job.block, job.shared_bytes, streams[c]>>>(in, out, count);
    TRY(cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, streams[c]));
  }
  return cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
