// A refused launch is known at once, so asking for its error needs no wait.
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

cudaError_t submit(const Job& job) {
  for (int c = 0; c < job.chunks; ++c) {
    const int first = start_of(job, c);
    const int count = start_of(job, c + 1) - first;
    const size_t bytes = count * sizeof(float);
    float* in = device_in + first;
    float* out = device_out + first;
    const int blocks = (count + job.block - 1) / job.block;

    TRY(cudaMemcpyAsync(in, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]));
    transform<<<blocks, job.block, job.shared_bytes, streams[c]>>>(in, out, count);
    TRY(cudaGetLastError());
    TRY(cudaMemcpyAsync(job.output + first, out, bytes, cudaMemcpyDeviceToHost, streams[c]));
  }
  return cudaSuccess;
}

cudaError_t run(const Job& job) {
  const cudaError_t submitted = submit(job);
  // After an error too: earlier chunks may still be using the job's buffers.
  const cudaError_t finished = cudaDeviceSynchronize();
  return submitted != cudaSuccess ? submitted : finished;
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(device_in);
  cudaFree(device_out);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
