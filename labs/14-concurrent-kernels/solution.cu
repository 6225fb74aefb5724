// overlab: concurrent-kernels
// Each kernel is a single block, and has the whole device to itself. Read README.md, then the TODO.
#include "lab.h"

cudaStream_t stream;
float* values;  // on the device

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&values, bytes);
  cudaStreamCreate(&stream);
}

void run(const Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMemcpyAsync(values, job.input, bytes, cudaMemcpyHostToDevice, stream);
  for (int c = 0; c < job.chunks; ++c) {
    float* problem = values + c * job.width;
    // TODO: no problem needs another, yet each waits for the one before it.
    solve<<<1, job.width, 0, stream>>>(problem, problem, job.width, c);
  }
  cudaMemcpyAsync(job.output, values, bytes, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
}

void teardown(Job& job) {
  cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
