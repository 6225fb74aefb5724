// overlab: event-timing
// Both kernels seem to take no time at all. Read README.md, then the TODOs.
#include <chrono>

#include "lab.h"

constexpr int block = 256;

cudaStream_t stream;
cudaEvent_t start, stop;
float* values;  // on the device

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&values, bytes);
  cudaStreamCreate(&stream);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
}

void run(const Job& job) {
  const size_t bytes = job.n * sizeof(float);
  const int blocks = (job.n + block - 1) / block;
  float divergent_ms = 0;
  float branch_free_ms = 0;

  cudaMemcpyAsync(values, job.input, bytes, cudaMemcpyHostToDevice, stream);

  // TODO: this clock stops when the launch returns, not when the kernel ends.
  const auto before = std::chrono::steady_clock::now();
  divergent<<<blocks, block, 0, stream>>>(values, values, job.n);
  const std::chrono::duration<float, std::milli> taken = std::chrono::steady_clock::now() - before;
  divergent_ms = taken.count();

  cudaEventRecord(start, stream);
  branch_free<<<blocks, block, 0, stream>>>(values, values, job.n);
  cudaEventRecord(stop, stream);
  // TODO: the device has not reached `stop` yet.
  cudaEventElapsedTime(&branch_free_ms, start, stop);

  cudaMemcpyAsync(job.output, values, bytes, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  report_times(divergent_ms, branch_free_ms);
}

void teardown(Job& job) {
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
