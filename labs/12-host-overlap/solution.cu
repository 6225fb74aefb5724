// overlab: host-overlap
// The CPU and the device take turns. Read README.md, then the TODO.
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

  // TODO: the CPU does nothing while it waits here, and the device does nothing afterwards.
  // Take steps for as long as the device is busy, however many that is, and no longer.
  cudaStreamSynchronize(stream);
  for (int step = 0; step < 30; ++step) background_step();
}

void teardown(Job& job) {
  cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
