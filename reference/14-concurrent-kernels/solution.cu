// Each problem has a stream of its own, for its upload, its kernel and its download.
#include <vector>

#include "lab.h"

std::vector<cudaStream_t> streams;  // one for each problem
float* values;                      // on the device

void setup(Job& job) {
  const size_t bytes = job.n * sizeof(float);
  cudaMallocHost(&job.input, bytes);
  cudaMallocHost(&job.output, bytes);
  cudaMalloc(&values, bytes);
  streams.resize(job.chunks);
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
}

void run(const Job& job) {
  const size_t bytes = job.width * sizeof(float);
  for (int c = 0; c < job.chunks; ++c) {
    const int first = c * job.width;
    float* problem = values + first;
    cudaMemcpyAsync(problem, job.input + first, bytes, cudaMemcpyHostToDevice, streams[c]);
    solve<<<1, job.width, 0, streams[c]>>>(problem, problem, job.width, c);
    cudaMemcpyAsync(job.output + first, problem, bytes, cudaMemcpyDeviceToHost, streams[c]);
  }
  cudaDeviceSynchronize();
}

void teardown(Job& job) {
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(values);
  cudaFreeHost(job.input);
  cudaFreeHost(job.output);
}
