// Three events enclose the two kernels, and the one join comes before their times are read.
#include "lab.h"

constexpr int block = 256;

cudaStream_t stream;
cudaEvent_t start, middle, stop;
float* values;  // on the device

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&values, bytes);
  cudaStreamCreate(&stream);
  cudaEventCreate(&start);
  cudaEventCreate(&middle);
  cudaEventCreate(&stop);
}

void run(const Job& job) {
  const size_t bytes = job.n * sizeof(float);
  const int blocks = (job.n + block - 1) / block;
  float divergent_ms = 0;
  float branch_free_ms = 0;

  cudaMemcpyAsync(values, job.input, bytes, cudaMemcpyHostToDevice, stream);
  cudaEventRecord(start, stream);
  divergent<<<blocks, block, 0, stream>>>(values, values, job.n);
  cudaEventRecord(middle, stream);
  branch_free<<<blocks, block, 0, stream>>>(values, values, job.n);
  cudaEventRecord(stop, stream);
  cudaMemcpyAsync(job.output, values, bytes, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);

  cudaEventElapsedTime(&divergent_ms, start, middle);
  cudaEventElapsedTime(&branch_free_ms, middle, stop);
  report_times(divergent_ms, branch_free_ms);
}

void teardown(Job& job) {
  cudaEventDestroy(start);
  cudaEventDestroy(middle);
  cudaEventDestroy(stop);
  cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
