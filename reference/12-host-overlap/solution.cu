// The host asks between steps. The answer that ends the loop is also the join.
#include "lab.h"

constexpr int block = 256;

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
  transform<<<(job.n + block - 1) / block, block, 0, stream>>>(values, values, job.n);
  cudaMemcpyAsync(job.output, values, bytes, cudaMemcpyDeviceToHost, stream);

  while (cudaStreamQuery(stream) == cudaErrorNotReady) background_step();
}

void teardown(Job& job) {
  cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
